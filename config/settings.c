#include "config/config.h"

#define FILE_NAME ".nvccrc"
/* The shim's variables that are not settings, and so not slips for one. */
#define OTHER_VARIABLES "HOME TRUST SOURCE MIRROR LIBRARY_MIRROR LIBRARY_DOWNLOAD"

typedef VECTOR(SettingsFile *) SettingsFiles;

static Problem *read_variables(SettingList *list)
{
    for (char **entry = environ; *entry; entry++) {
        const char *rest = after_prefix(*entry, "NVCC_SHIM_");
        const char *value = after_marker(rest, "=");
        if (!value || !*value)
            continue;
        const char *name = slice(rest, (size_t)(value - 1 - rest));
        Setting setting = {.key = key_named(name)};
        if (!setting.key) {
            const char *meant = matches_any(name, OTHER_VARIABLES) ? NULL : key_suggestion(name);
            if (meant)
                note(NOTICE, "NVCC_SHIM_%s is not a setting; did you mean %s?", name,
                     key_variable(key_named(meant)));
            continue;
        }
        Problem *problem = setting_read(&setting, value);
        if (problem)
            return problem;
        PUSH(*list, setting);
    }
    return NULL;
}

static Problem *open_nearest(const char *folder, Strings *visited, SettingsFile **file,
                             const char **path)
{
    const char *home = home_folder();
    *file = NULL;
    for (; !strings_have(*visited, folder); folder = path_parent(folder)) {
        PUSH(*visited, folder);
        Problem *problem = settings_file_open(*path = path_join(folder, FILE_NAME), file);
        if (*file && home && same_file(folder, home))
            *file = NULL;
        if (problem || *file)
            return problem;
    }
    return NULL;
}

const char *nearest_settings_path(const char *folder)
{
    Strings visited = {0};
    SettingsFile *file;
    const char *path = NULL;
    return open_nearest(folder, &visited, &file, &path) || file ? path : NULL;
}

/* Strongest first. */
static Problem *open_files(Strings starts, SettingsFiles *files)
{
    Strings visited = {0};
    SettingsFile *file;
    EACH (start, starts) {
        const char *path;
        Problem *problem = open_nearest(*start, &visited, &file, &path);
        if (problem)
            return problem;
        if (file) {
            file->guarded = !trust_is_given(file);
            PUSH(*files, file);
        }
    }
    const char *home = home_folder(), *config = xdg_folder("XDG_CONFIG_HOME", ".config");
    const char *fixed[] = {home ? path_join(home, FILE_NAME) : NULL,
                           config ? path_join(config, "nvcc-shim/config") : NULL,
                           "/etc/nvcc-shim/config"};
    for (size_t i = 0; i < LENGTH(fixed); i++) {
        Problem *problem = fixed[i] ? settings_file_open(fixed[i], &file) : NULL;
        if (problem)
            return problem;
        if (fixed[i] && file) {
            file->guarded = i == 0 && !is_own_file(&file->content.status) && !trust_is_given(file);
            PUSH(*files, file);
        }
    }
    return NULL;
}

static int narrowness(Version section)
{
    return (section.major != 0) + (section.major && section.minor != ANY_MINOR);
}

static Problem *read_file(const SettingsFile *file, SettingList *all)
{
    SettingList lines = {0};
    Problem *problem = settings_file_parse(file, &lines);
    /* [cuda 12.6] beats [cuda 12], which beats the top, wherever they stand. */
    for (int rank = 0; rank <= 2; rank++)
        EXTEND(*all, FILTER(setting, lines, narrowness(setting->section) == rank));
    return problem;
}

Problem *settings_load(Settings *settings, Strings starts)
{
    *settings = (Settings){0};
    Problem *problem = read_variables(&settings->all);
    /* NVCC_SHIM_DISABLE must get a build past a broken file too. */
    if (problem || (problem = settings_apply(settings, (Version){0})) ||
        settings_are(settings, KEY_DISABLE, "1"))
        return problem;

    SettingsFiles files = {0};
    SettingList all = {0};
    Strings folders = STRINGS(variable(PROJECT_VARIABLE));
    strings_extend(&folders, starts);
    problem = open_files(folders, &files);
    while (!problem && files.count)
        problem = read_file(files.at[--files.count], &all);
    EXTEND(all, settings->all);
    settings->all = all;
    return problem ? problem : settings_apply(settings, (Version){0});
}

static void choose(Settings *settings, const Setting *setting, bool is_final)
{
    const Setting **chosen = &settings->chosen[setting->key - keys];
    if (is_final && *chosen && (*chosen)->file == setting->file &&
        version_compare((*chosen)->section, setting->section) == 0 &&
        !same((*chosen)->value, setting->value))
        note(NOTICE, "%s: %s is set again, so line %d has no effect", setting_origin(setting),
             setting->key->name, (*chosen)->line);
    *chosen = setting;
}

/* The usual places, and those where the user, and not a project, has told the shim to look. */
static Strings own_search(SettingList all)
{
    Strings folders = STRINGS("default");
    EACH (setting, all)
        if (setting->key == &keys[KEY_SEARCH] && !(setting->file && setting->file->guarded))
            strings_extend(&folders, setting->words);
    return folders;
}

Problem *settings_apply(Settings *settings, Version toolkit)
{
    Strings search = own_search(settings->all);
    *settings = (Settings){.all = settings->all};
    Problem *problem = NULL;
    EACH (setting, settings->all) {
        if (setting->section.major && !version_fits(toolkit, setting->section))
            continue;
        if (!key_repeats(setting->key)) {
            choose(settings, setting, toolkit.major);
            continue;
        }
        SettingList *lists[KEY_COUNT] = {[KEY_ADD] = &settings->add,
                                         [KEY_REMOVE] = &settings->remove,
                                         [KEY_CXX_ADD] = &settings->cxx_add,
                                         [KEY_CXX_REMOVE] = &settings->cxx_remove};
        PUSH(*lists[setting->key - keys], *setting);
        problem = problem ? problem : trust_check(setting, search);
    }
    if (!problem)
        problem =
            FIRST(chosen, ROWS(settings->chosen), *chosen ? trust_check(*chosen, search) : NULL);
    /* Nothing that was refused may be acted on, not even to log the refusal. */
    if (problem)
        *settings = (Settings){0};
    return problem;
}

const char *settings_value(const Settings *settings, KeyId key)
{
    return settings->chosen[key] ? settings->chosen[key]->value : key_default(&keys[key]);
}

bool settings_are(const Settings *settings, KeyId key, const char *keyword)
{
    return same(settings_value(settings, key), keyword);
}

Archs settings_archs(const Settings *settings, KeyId key)
{
    Archs archs = {0};
    archs_parse(settings_value(settings, key), &archs);
    return archs;
}

const char *settings_cite(const Settings *settings, KeyId key)
{
    const Setting *setting = settings->chosen[key];
    return CONCAT(keys[key].name, " = ", settings_value(settings, key), " (",
                  setting ? setting_origin(setting) : "default", ")");
}

uint64_t settings_memory(const Settings *settings)
{
    return settings_are(settings, KEY_MEMORY, "auto")
               ? memory_available("/")
               : size_parse(settings_value(settings, KEY_MEMORY));
}
