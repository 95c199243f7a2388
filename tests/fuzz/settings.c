/* A .nvccrc, and the check of the flags that it adds. */
#include "config/config.h"
#include "tests/fuzz/fuzz.h"

void fuzz(const char *text, size_t size)
{
    SettingList list = {0};
    Problem *problem =
        settings_file_parse(&(SettingsFile){"/project/.nvccrc", {text, size}}, &list);
    assert(!problem || (problem->fix && !strchr(problem_text(problem, ""), '\033')));
    EACH (setting, list) {
        assert(setting->value);
        if (setting->key->kind != VALUE_FLAGS || objection_to_flags(setting))
            continue;
        EACH (word, setting->words)
            assert(**word != '@');
        EACH (flag, setting->flags) {
            OptionKind kind = flag->option->kind;
            bool is_quoted = kind == OPTION_INCLUDE_PATH || kind == OPTION_PRE_INCLUDE ||
                             kind == OPTION_LIBRARY_PATH;
            assert(
                !matches_any(flag->word, "-o* -B* -fplugin* -specs* -wrapper* -W[alp],* -ccbin*") ||
                after_prefix(flag->word, "-opt-info"));
            if (setting->key->driver == DRIVER_NVCC)
                assert(!strpbrk(flag_text(*flag), is_quoted ? "$`\\\n" : "$`;|&<>()@\\\"'\n"));
        }
    }
}
