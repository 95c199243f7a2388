#include "config/config.h"

/* nvcc splits a path at these, or hands them to its shell in a form that changes them. */
#define UNFIT_FOR_NVCC ",'\"`$\\"

bool looks_like_path(const char *value)
{
    return strchr(value, '/') || *value == '~' || *value == '.';
}

static const char *absolute(const Setting *setting, const char *path)
{
    const char *home = home_folder();
    if (home && path_within(path, "~"))
        path = CONCAT(home, path + 1);
    return setting->file ? path_from(path_parent(setting->file->path), path) : path_absolute(path);
}

const char *setting_path(const Setting *setting, const char *typed)
{
    const char *path = absolute(setting, typed), *plain = plain_punctuation(typed);
    if (same(plain, typed) || path_exists(path))
        return path;
    /* A word processor may have curled an apostrophe. */
    plain = absolute(setting, plain);
    return path_exists(plain) ? plain : path;
}

/* The way there from the working directory, which leaves out the directories that the two share. */
static const char *relative(const char *path)
{
    const char *folder = working_folder();
    if (!folder)
        return path;
    Text way = {0};
    for (; !path_within(path, folder); folder = path_parent(folder))
        text_append(&way, "../");
    return CONCAT(way.count ? way.at : "./", path + strlen(folder) + (path[strlen(folder)] == '/'));
}

static const char *settled(const Setting *setting, OptionKind kind, const char *typed)
{
    /* A variable's paths start from the compile's directory, where the compiler reads them. */
    if (!*typed || (setting->file ? strchr("-=@$`\"", *typed) != NULL : *typed != '~'))
        return typed;
    const char *path = setting_path(setting, typed);
    if (*typed == '/' && same(typed, plain_punctuation(typed)))
        return typed;
    /* cstdint and g++-12 are for the compiler and PATH to find. */
    if (kind == OPTION_PRE_INCLUDE && !strchr("~.", *typed) &&
        (!path_exists(path) || is_folder(path)))
        return typed;
    if (kind == OPTION_HOST_COMPILER && !looks_like_path(typed))
        return typed;
    bool is_unfit = setting->key->driver == DRIVER_NVCC && strpbrk(path, UNFIT_FOR_NVCC);
    if (!is_unfit || *typed == '/')
        return path;
    path = relative(path);
    return strchr(path, ',') ? CONCAT("\"", path, "\"") : path;
}

Flag flag_with_paths_settled(const Setting *setting, Flag flag)
{
    OptionKind kind = flag.option->kind;
    if (kind != OPTION_INCLUDE_PATH && kind != OPTION_LIBRARY_PATH && kind != OPTION_PRE_INCLUDE &&
        kind != OPTION_FILE && kind != OPTION_HOST_COMPILER)
        return flag;
    bool is_list = setting->key->driver == DRIVER_NVCC && kind != OPTION_HOST_COMPILER &&
                   !strchr(flag.value, '"');
    Strings paths = is_list ? split(flag.value, ",") : STRINGS(flag.value);
    EACH (path, paths)
        *path = settled(setting, kind, *path);
    return paths.count ? flag_with_value(flag, join(paths, ",")) : flag;
}
