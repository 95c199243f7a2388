#include "shim/context/contexts.h"

/* With NAME after it, holds a digest of the lent value, and then "=OLD" if there was one. */
#define LOAN "_NVCC_SHIM_LENT_"

static Strings touched;

void variable_set(const char *name, const char *value)
{
    strings_add_once(&touched, name);
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

void variables_put(Strings entries)
{
    EACH (entry, entries)
        variable_set(before_any(*entry, "="), after_marker(*entry, "="));
}

static const char *value_before_loan(const char *name)
{
    const char *loan = variable(CONCAT(LOAN, name)), *value = getenv(name);
    return loan && after_prefix(loan, digest(STRINGS(value))) ? after_marker(loan, "=") : value;
}

void variable_lend(const char *name, const char *value)
{
    const char *old = value_before_loan(name);
    variable_set(CONCAT(LOAN, name), CONCAT(digest(STRINGS(value)), old ? "=" : NULL, old));
    variable_set(name, value);
}

bool variable_is_invented(const char *name)
{
    return variable(name) && !value_before_loan(name);
}

void variables_restore(const char *spared)
{
    EACH (entry, strings_from((const char *const *)environ)) {
        const char *rest = after_prefix(*entry, LOAN), *name = rest ? before_any(rest, "=") : "";
        if (*name && only_holds(name, LETTERS DIGITS "_") && !same(name, spared)) {
            variable_set(name, value_before_loan(name));
            variable_set(CONCAT(LOAN, name), NULL);
        }
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Strings variables_changed(void)
{
    Strings entries = {0};
    EACH (name, touched)
        PUSH(entries, getenv(*name) ? CONCAT(*name, "=", getenv(*name)) : *name);
    if (entries.at)
        qsort((void *)entries.at, entries.count, sizeof *entries.at, by_name);
    return entries;
}
