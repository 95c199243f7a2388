#include "config/config.h"

#define NAME LETTERS DIGITS "_-+."
/* nvcc hands its arguments to a shell, and gcc reads @file, so only these are inert. */
#define INERT NAME "=,/:"
#define RUNS_OR_WRITES "could run a program or write a file"
#define BRINGS_CODE "could bring code into what is compiled"

#define HOST_FLAGS                                                                                 \
    "-O* -pthread -w -g -g[0-3] -fvisibility=* -fvisibility-inlines-hidden -fabi-version=* "       \
    "-fdiagnostics-color* -march=* -mtune=* -mcpu=* -mavx* -msse* -mfma -mf16c -mno-* -Werror=* "  \
    "-fPIC -fpic -fPIE -fpie -fopenmp -fpermissive -fexceptions -frtti -fwrapv -ffast-math "       \
    "-funroll-loops -fstrict-aliasing -fstack-protector*"
#define PTXAS_FLAGS                                                                                \
    "-v --verbose -O[0-3] -w -warn-* --warn-* -dlcm=* -dscm=* -maxrregcount=* --maxrregcount=* "   \
    "--register-usage-level=*"

static bool is_harmless_for_host(const char *word)
{
    /* -Wa, -Wl and -Wp pass on what follows their comma. */
    return only_holds(word, NAME "=") &&
           (matches_any(word, HOST_FLAGS) ||
            (matches_any(word, "-W??* -fno-*") && !strchr(word, '=')));
}

/* More than one word is code or a path, and -Dputs=system would rename a function. */
static bool is_plain_macro(const char *definition)
{
    const char *name = before_any(definition, "=");
    const char *value = after_marker(definition, "=");
    return only_holds(name, LETTERS DIGITS "_") &&
           (!value || only_holds(value, DIGITS ".-") ||
            (only_holds(value, NAME) && !strpbrk(name, "abcdefghijklmnopqrstuvwxyz")));
}

/* A header such as cstdint is the compiler's own, unless one lies where it looks first. */
static bool names_compilers_header(const char *name)
{
    return *name != '/' && only_holds(name, NAME "/") && !strstr(name, "..") && !path_exists(name);
}

static const char *risk_of_value(const SettingsFile *file, const Option *option, const char *value)
{
    OptionKind kind = option->kind;
    /* It could become an option, or a file of them, further on. */
    if (matches_any(value, "[-@]*"))
        return RUNS_OR_WRITES;
    if (kind == OPTION_DEFINE)
        return is_plain_macro(value) ? NULL : BRINGS_CODE;
    if (kind == OPTION_PRE_INCLUDE && names_compilers_header(value))
        return NULL;
    if (kind == OPTION_PRE_INCLUDE || kind == OPTION_INCLUDE_PATH || kind == OPTION_LIBRARY_PATH) {
        /* nvcc puts a path in double quotes for its shell. */
        if (strpbrk(value, "\"`$\\") || has_control(value))
            return RUNS_OR_WRITES;
        return is_out_of_reach(file, value) ? NULL : BRINGS_CODE;
    }
    if (same(option->long_name, "library"))
        return only_holds(value, NAME) ? NULL : BRINGS_CODE;
    return option->harmless && only_holds(value, INERT) ? NULL : RUNS_OR_WRITES;
}

static const char *risk_of(const SettingsFile *file, Driver driver, Flag flag)
{
    OptionKind kind = flag.option->kind;
    if (driver == DRIVER_CXX && kind == OPTION_UNKNOWN)
        return is_harmless_for_host(flag.word) ? NULL : RUNS_OR_WRITES;
    if (!flag.value)
        return flag.option->harmless && !flag.option->has_value ? NULL : RUNS_OR_WRITES;
    if ((kind == OPTION_HOST_FLAGS || kind == OPTION_PTXAS_FLAGS) && !only_holds(flag.value, INERT))
        return RUNS_OR_WRITES;
    Strings items = driver == DRIVER_NVCC && strchr(flag.value, ',') ? split(flag.value, ",")
                                                                     : STRINGS(flag.value);
    if (kind == OPTION_HOST_FLAGS)
        return FIRST(inner, flags_read_for(DRIVER_CXX, items), risk_of(file, DRIVER_CXX, *inner));
    if (kind == OPTION_PTXAS_FLAGS)
        return FIND(item, items, !matches_any(*item, PTXAS_FLAGS)) ? RUNS_OR_WRITES : NULL;
    return items.count ? FIRST(item, items, risk_of_value(file, flag.option, *item))
                       : RUNS_OR_WRITES;
}

const char *objection_to_flags(const Setting *setting)
{
    EACH (flag, setting->flags) {
        const char *risk = risk_of(setting->file, setting->key->driver, *flag);
        if (risk)
            return format("%.200s %s", flag_text(*flag), risk);
    }
    return NULL;
}
