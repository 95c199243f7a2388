#include "config/trust.h"

#include "config/harmless.h"
#include "config/reader.h"
#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/base/state.h"

#include <limits.h>
#include <unistd.h>

static const char *resolved(const char *path)
{
    const char *real = path_real(path);
    return real ? real : path;
}

static const char *folder_of(const SettingsFile *file)
{
    return resolved(path_parent(file->path));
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

static bool is_in_trusted_folder(const SettingsFile *file)
{
    Strings folders = split(variable("NVCC_SHIM_TRUST"), ":");
    EACH (folder, folders)
        if (**folder == '/' && path_within(folder_of(file), resolved(*folder)))
            return true;
    return false;
}

static bool belongs_to_user_or_root(const struct stat *status)
{
    return status->st_uid == geteuid() || status->st_uid == 0;
}

bool trust_is_own(const struct stat *status)
{
    return belongs_to_user_or_root(status) && !(status->st_mode & S_IWOTH);
}

/* What came with the file: its folder, or the whole git checkout around it. */
static const char *project_of(const SettingsFile *file)
{
    const char *home = home_folder(), *own = folder_of(file), *project = own;
    home = home ? resolved(home) : NULL;
    for (const char *folder = own; !same(folder, "/") && !same(folder, home);
         folder = path_parent(folder))
        if (path_exists(path_join(folder, ".git")))
            project = folder;
    return project;
}

static const char *objection_to_path(const Setting *setting, const char *path)
{
    const char *project = project_of(setting->file), *real = resolved(path);
    struct stat status;
    if (path_within(path, "/proc") || path_within(path, "/dev"))
        return format("%s can stand for any file", path);
    if (path_within(path, path_parent(setting->file->path)) || path_within(path, project) ||
        path_within(real, project))
        return format("%s lies inside the project", path);
    if (path_within(project, real))
        return format("%s holds the project", path);
    if (stat(real, &status) == 0 && !trust_is_own(&status))
        return format("another user can change %s", path);
    return NULL;
}

static Strings paths_named(const Setting *setting)
{
    Strings paths = {0};
    if (setting->key->kind == VALUE_FOLDERS) {
        EACH (folder, setting->words)
            if (**folder == '/')
                PUSH(paths, *folder);
    } else if (setting->key->kind == VALUE_PROGRAM) {
        const char *program = find_program(setting->value);
        PUSH(paths, program ? program : path_from("/usr/bin", setting->value));
    } else if (setting->key->kind == VALUE_TOOLKIT && *setting->value == '/') {
        PUSH(paths, setting->value);
    }
    return paths;
}

/* Why the setting needs trust, or NULL. */
static const char *objection(const Setting *setting)
{
    const Key *key = setting->key;
    if (key_has_keyword(key, setting->value))
        return same(setting->value, key->trusted_keyword) ? "it downloads and runs programs" : NULL;
    if (key->kind == VALUE_OUTPUT_FILE)
        return "it writes to a file";
    Strings paths = paths_named(setting);
    if (!paths.count && !key_repeats(key))
        return NULL;
    if (!trust_is_own(&setting->file->content.status))
        return "another user can change the file";
    EACH (path, paths) {
        const char *why = objection_to_path(setting, *path);
        if (why)
            return why;
    }
    const char *risky = key->kind == VALUE_FLAGS ? first_risky_flag(setting->words) : NULL;
    return risky ? format("%s could run a program or write a file", risky) : NULL;
}

Problem *trust_check(const Setting *setting)
{
    const SettingsFile *file = setting->file;
    const char *why = file && file->guarded ? objection(setting) : NULL;
    if (!why || is_in_trusted_folder(file) || trust_is_recorded(file))
        return NULL;
    Problem *problem = problem_new("%s: '%s = %.200s' needs your trust", setting_origin(setting),
                                   setting->key->name, setting->value);
    problem_detail(problem, "why", "%s; read the file before you trust it", why);
    return problem_fix(problem, "nvcc-shim trust %s", shell_word(file->path));
}
