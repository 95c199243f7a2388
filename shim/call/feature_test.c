#include "shim/call/call.h"

/* Those of Autoconf, SCons, Waf, Meson and CMake. */
#define TEST_PATHS                                                                                 \
    "*/conftest.* */.sconf_temp/* */conf_check_*/* */meson-private/* */CMakeTmp/* "                \
    "*/CMakeScratch/*"
#define SETUPTOOLS_PATHS "*/temp.*/* */lib.*/* *.build-temp/* *.build-lib/*"

/* try_compile can also build a whole project, in any directory. */
static bool cmake_is_configuring(void)
{
    EACH (process, process_ancestors()) {
        Strings words = same(process->name, "cmake") ? process_arguments(process) : (Strings){0};
        if (words.count && !strings_have(words, "-E"))
            return !strings_have(words, "--build") && !strings_have(words, "-P");
    }
    return false;
}

/* A setup.py writes its test itself, or else throws the output away. */
static bool is_test_of_setup(const Command *command, const char *source)
{
    const Build *build = build_of_call();
    EACH (word, command->original)
        if (after_prefix(*word, "-DTORCH_EXTENSION_NAME="))
            return false;
    Strings outputs = outputs_of(command).paths;
    const char *output =
        outputs.at && !strings_have(command->original, "-fsyntax-only") ? outputs.at[0] : "";
    bool is_new = source && file_time(source) > process_start_time(build->owner) + TICK;
    /* Cython writes real sources, beside its own. */
    if (matches_any(output, SETUPTOOLS_PATHS))
        return is_new &&
               (!path_within(source, build->root) || matches_any(source, SETUPTOOLS_PATHS));
    return is_new || !path_within(output, build->root);
}

bool is_feature_test(const Command *command)
{
    Strings sources = sources_of(command);
    const char *source = sources.at ? path_absolute(sources.at[0]) : NULL;
    return (source && matches_any(source, TEST_PATHS)) ||
           matches_any(path_absolute("any"), TEST_PATHS) || cmake_is_configuring() ||
           (build_is_starting() && is_test_of_setup(command, source));
}
