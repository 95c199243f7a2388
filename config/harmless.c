#include "config/harmless.h"

#include "shim/arguments/options.h"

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

static bool is_harmless(Flag flag)
{
    if (!only_holds(flag.word, INERT) || (flag.value && !only_holds(flag.value, INERT)))
        return false;
    if (flag.option->kind == OPTION_HOST_FLAGS)
        return all_pass(flag.value, is_harmless_for_host);
    if (flag.option->kind == OPTION_PTXAS_FLAGS)
        return all_pass(flag.value, is_harmless_for_ptxas);
    /* A value that starts like an option could become one for the host compiler. */
    return flag.option->harmless &&
           !(flag.value && (*flag.value == '-' || strstr(flag.value, ",-")));
}

const char *first_risky_flag(Strings words)
{
    Flags flags = flags_read(words);
    EACH (flag, flags)
        if (!is_harmless(*flag))
            return flag_text(*flag);
    return NULL;
}
