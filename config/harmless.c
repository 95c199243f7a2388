#include "config/harmless.h"

#include "shim/base/quote.h"

/* nvcc hands its arguments to a shell, and gcc reads @file, so only these are inert. */
#define INERT LETTERS DIGITS "_-+=.,/:"

static bool is_harmless_for_host(const char *flag)
{
    if (matches_any(flag, "-D?* -U?* -I?* -O* -std=* -pthread -w -g -g[0-3] -fvisibility=* "
                          "-fabi-version=* -fdiagnostics-color* -march=* -mtune=* -mcpu=* "
                          "-mavx* -msse* -mfma -mf16c -mno-* -Werror=*"))
        return true;
    /* -Wa, -Wl and -Wp pass what follows to other programs. */
    if (after_prefix(flag, "-W"))
        return strlen(flag) > 3 && only_holds(flag, LETTERS DIGITS "-+");
    return matches_any(flag, "-fPIC -fpic -fPIE -fpie -fopenmp -fpermissive -fexceptions -frtti "
                             "-fwrapv -ffast-math -funroll-loops -fstrict-aliasing "
                             "-fvisibility-inlines-hidden -fstack-protector*") ||
           (after_prefix(flag, "-fno-") && only_holds(flag, LETTERS "-"));
}

static bool is_harmless_for_ptxas(const char *flag)
{
    return matches_any(flag, "-v --verbose -O[0-3] -w -warn-* --warn-* -dlcm=* -dscm=* "
                             "-maxrregcount=* --maxrregcount=* --register-usage-level=*");
}

static bool all_pass(const char *list, bool (*is_harmless)(const char *))
{
    Strings items = split(list, ",");
    EACH (item, items)
        if (!is_harmless(*item))
            return false;
    return true;
}

/* A value that starts like an option, or like a file of them, could become one further on. */
static bool stays_a_value(const char *value)
{
    return !value || (!matches_any(value, "[-@]*") && !strstr(value, ",-") && !strstr(value, ",@"));
}

static bool names_a_path(Flag flag)
{
    OptionKind kind = flag.option->kind;
    return kind == OPTION_INCLUDE_PATH || kind == OPTION_PRE_INCLUDE || kind == OPTION_LIBRARY_PATH;
}

/* nvcc puts a path in double quotes. One that holds a comma comes in a pair of them already. */
static bool is_inert_path(const char *path)
{
    if (matches_any(path, "\"[./]*\""))
        path = slice(path + 1, strlen(path) - 2);
    return stays_a_value(path) && !strpbrk(path, "\"`$\\") && !has_control(path);
}

static bool is_harmless_for_nvcc(Flag flag)
{
    if (names_a_path(flag))
        return is_inert_path(flag.value);
    if (!only_holds(flag.word, INERT) || (flag.value && !only_holds(flag.value, INERT)))
        return false;
    if (flag.option->kind == OPTION_HOST_FLAGS)
        return all_pass(flag.value, is_harmless_for_host);
    if (flag.option->kind == OPTION_PTXAS_FLAGS)
        return all_pass(flag.value, is_harmless_for_ptxas);
    return flag.option->harmless && stays_a_value(flag.value);
}

/* No shell stands behind this driver. */
static bool is_harmless_for_cxx(Flag flag)
{
    if (flag.option->kind == OPTION_UNKNOWN)
        return only_holds(flag.word, INERT) && is_harmless_for_host(flag.word);
    return stays_a_value(flag.value) &&
           (names_a_path(flag) || matches_any(flag.option->short_name, "-D -U -l -std= --std="));
}

const char *first_risky_flag(Driver driver, Flags flags)
{
    EACH (flag, flags)
        if (!(driver == DRIVER_CXX ? is_harmless_for_cxx(*flag) : is_harmless_for_nvcc(*flag)))
            return flag_text(*flag);
    return NULL;
}
