#include "shim/base/path.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_join(const char *folder, const char *name)
{
    return CONCAT(folder, ends_with(folder, "/") ? "" : "/", name);
}

const char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : slice(path, (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *stem_of(const char *path)
{
    return before_any(path_name(path), ".");
}

const char *path_prefix(const char *program)
{
    return path_parent(path_parent(program));
}

const char *path_from(const char *folder, const char *path)
{
    if (*path != '/')
        path = path_join(folder, path);
    Strings kept = {0};
    EACH (part, split(path, "/")) {
        if (same(*part, ".."))
            kept.count -= kept.count > 0;
        else if (!same(*part, "."))
            PUSH(kept, *part);
    }
    return CONCAT("/", join(kept, "/"));
}

const char *path_absolute(const char *path)
{
    const char *folder = *path == '/' ? "/" : working_folder();
    return folder ? path_from(folder, path) : path;
}

bool path_within(const char *path, const char *folder)
{
    const char *rest = after_prefix(path, folder);
    return rest && (!*rest || *rest == '/' || same(folder, "/"));
}

const char *path_real(const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? slice(real, strlen(real)) : NULL;
}

const char *in_real_directory(const char *path)
{
    const char *directory = path_real(path_parent(path));
    return directory ? path_join(directory, path_name(path)) : path_absolute(path);
}

const char *path_link(const char *path)
{
    char target[PATH_MAX];
    ssize_t size = readlink(path, target, sizeof target);
    return size > 0 ? slice(target, (size_t)size) : NULL;
}

const char *working_folder(void)
{
    static char folder[PATH_MAX]; /* neither program ever changes its own */
    if (!*folder && !getcwd(folder, sizeof folder))
        *folder = 0;
    return *folder ? folder : NULL;
}

const char *home_folder(void)
{
    const char *home = variable("HOME");
    return home && *home == '/' ? path_from("/", home) : NULL;
}

const char *xdg_folder(const char *variable_name, const char *under_home)
{
    const char *folder = variable(variable_name), *home = home_folder();
    if (folder && *folder == '/')
        return path_from("/", folder);
    return home ? path_join(home, under_home) : NULL;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

Strings folder_names(const char *folder)
{
    Strings names = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; free(entries[i++]))
        if (!matches_any(entries[i]->d_name, ". .."))
            PUSH(names, CONCAT(entries[i]->d_name));
    free((void *)entries);
    return names;
}

/* glob(3) would do, but a static program cannot link the user database that it pulls in. */
Strings path_expand(const char *folder, const char *pattern)
{
    Strings paths = STRINGS(folder);
    EACH (part, split(pattern, "/")) {
        Strings deeper = {0};
        EACH (path, paths)
            EACH (name, strpbrk(*part, "*?[") ? folder_names(*path) : STRINGS(*part))
                if (fnmatch(*part, *name, FNM_PERIOD | FNM_NOESCAPE) == 0)
                    PUSH(deeper, path_join(*path, *name));
        paths = deeper;
    }
    return FILTER(path, paths, path_exists(*path));
}

Strings search_folders(const char *path_value)
{
    Strings folders = {0};
    for (const char *start = path_value ? path_value : "/usr/bin:/bin";;) {
        const char *end = strchrnul(start, ':');
        PUSH(folders, end == start ? "." : slice(start, (size_t)(end - start)));
        if (!*end)
            return folders;
        start = end + 1;
    }
}

Strings path_folders(void)
{
    return search_folders(getenv("PATH"));
}

const char *find_program_in(Strings folders, const char *name)
{
    const char **found = FIND(folder, folders, is_program(path_join(*folder, name)));
    return found ? path_absolute(path_join(*found, name)) : NULL;
}

const char *find_program(const char *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? path_absolute(name) : NULL;
    return find_program_in(path_folders(), name);
}
