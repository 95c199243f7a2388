/* A .nvccrc, and the check of the flags that it adds. */
#include "config/harmless.h"
#include "config/reader.h"
#include "tests/fuzz/fuzz.h"

void fuzz(const char *text, size_t size)
{
    SettingList list = {0};
    Problem *problem =
        settings_file_parse(&(SettingsFile){"/project/.nvccrc", {text, size}}, &list);
    assert(!problem || (problem->fix && !strchr(problem_text(problem, ""), '\033')));
    EACH (setting, list) {
        assert(setting->value);
        if (setting->key == &keys[KEY_ADD] && !first_risky_flag(setting->words))
            assert(!strpbrk(setting->value, "$`;|&<>()@\\\"'\n"));
    }
}
