#include "config/config.h"

static const char *folder_of(const SettingsFile *file)
{
    return path_resolved(path_parent(file->path));
}

/* A record is the file's path, a NUL and the whole content, so no hash has to resist forgery. */
static const char *record_of(const SettingsFile *file, Text *record)
{
    const char *path = path_join(folder_of(file), path_name(file->path));
    text_add(record, path, strlen(path) + 1);
    text_add(record, file->content.text, file->content.size);
    return state_path(CONCAT("trust/", digest(STRINGS(path))));
}

bool trust_is_recorded(const SettingsFile *file)
{
    Text expected = {0};
    const char *path = record_of(file, &expected);
    File record;
    return path && file_read(path, LARGEST_SETTINGS_FILE + PATH_MAX, &record) &&
           record.size == expected.count && memcmp(record.text, expected.at, record.size) == 0;
}

Problem *trust_record(const SettingsFile *file)
{
    Text record = {0};
    const char *path = record_of(file, &record);
    if (path && file_write(path, record.at, record.count, 0600))
        return NULL;
    return state_problem("the trust record");
}

bool trust_is_given(const SettingsFile *file)
{
    EACH (folder, split(variable("NVCC_SHIM_TRUST"), ":"))
        if (**folder == '/' && path_within(folder_of(file), path_resolved(*folder)))
            return true;
    return trust_is_recorded(file);
}

static bool names_a_location(const Setting *setting)
{
    ValueKind kind = setting->key->kind;
    return kind == VALUE_PROGRAM || kind == VALUE_FOLDERS ||
           (kind == VALUE_TOOLKIT && *setting->value == '/');
}

/* Why the setting needs trust, or NULL. */
static const char *objection(const Setting *setting, Strings search)
{
    const Key *key = setting->key;
    if (key_has_keyword(key, setting->value))
        return same(setting->value, key->trusted_keyword) ? "it downloads and runs programs" : NULL;
    if (key->kind == VALUE_OUTPUT_FILE)
        return "it writes to a file";
    if (!names_a_location(setting) && !key_repeats(key))
        return NULL;
    if (!is_own_file(&setting->file->content.status))
        return "another user can change the file";
    if (names_a_location(setting))
        return objection_to_location(setting, search);
    return key->kind == VALUE_FLAGS ? objection_to_flags(setting) : NULL;
}

Problem *trust_check(const Setting *setting, Strings search)
{
    const SettingsFile *file = setting->file;
    const char *why = file && file->guarded ? objection(setting, search) : NULL;
    if (!why)
        return NULL;
    Problem *problem =
        problem_new("settings", "%s: '%s = %.200s' needs your trust", setting_origin(setting),
                    setting->key->name, setting_text(setting));
    problem_detail(problem, "why", "%s; read the file before you trust it", why);
    return problem_fix(problem, "nvcc-shim trust %s", shell_word(file->path));
}
