#include "config/config.h"

#include "shim/toolkit/toolkits.h"

#include <pwd.h>

#define COMPILERS "gcc g++ cc c++ CC clang clang++ nvc++ icc icpc icx icpx mpicc mpicxx mpic++"

bool is_own_file(const struct stat *status)
{
    return (status->st_uid == geteuid() || status->st_uid == 0) && !(status->st_mode & S_IWOTH);
}

const char *path_resolved(const char *path)
{
    const char *real = path_real(path);
    return real ? real : path;
}

/* `env -i` leaves no HOME. getpwuid would load modules, which a static program cannot. */
static const char *home_or_root(void)
{
    const char *home = home_folder();
    FILE *users = home ? NULL : fopen("/etc/passwd", "re");
    for (const struct passwd *user; users && !home && (user = fgetpwent(users));)
        if (user->pw_uid == geteuid())
            home = CONCAT(user->pw_dir);
    if (users)
        fclose(users);
    return home ? path_resolved(home) : "/";
}

/* Nothing marks where a download ends, so all below the home directory's own level may be of it. */
static const char *shared_folder(const SettingsFile *file, const char *real)
{
    const char *folder = path_resolved(path_parent(file->path));
    while (!path_within(real, folder) && !same(folder, path_parent(folder)))
        folder = path_parent(folder);
    return path_within(home_or_root(), folder) ? NULL : folder;
}

static const char *objection_to_sharing(const SettingsFile *file, const char *real)
{
    const char *folder = shared_folder(file, real);
    return folder ? format("%s could have come with this file: both lie in %s", real, folder)
                  : NULL;
}

static const char *objection_to_owner(const char *path)
{
    struct stat status;
    if (path_within(path, "/proc") || path_within(path, "/dev"))
        return format("%s can stand for any file", path);
    if (stat(path, &status) == 0 && !is_own_file(&status))
        return format("another user can change %s", path);
    return NULL;
}

bool is_out_of_reach(const SettingsFile *file, const char *path)
{
    const char *real = path_resolved(path);
    return *path == '/' && !objection_to_owner(path_from("/", path)) && !objection_to_owner(real) &&
           !shared_folder(file, real) && !path_within(path_resolved(path_parent(file->path)), real);
}

/* x86_64-linux-gnu-g++-12 is one, and gcc-ar-12 is not. */
static bool names_compiler(const char *program)
{
    Strings parts = split(path_name(program), "-");
    while (parts.count && only_holds(parts.at[parts.count - 1], DIGITS "."))
        parts.count--;
    return parts.count && matches_any(parts.at[parts.count - 1], COMPILERS);
}

static const char *objection_to_program(const Setting *setting)
{
    const char *name = setting->value;
    if (*name == '/' && is_folder(name))
        name = path_join(name, "gcc");
    const char *program = *name == '/' ? name : find_program(name);
    const char *why = program ? objection_to_owner(program) : NULL;
    /* A project in /usr/src shares a directory with the system's compilers, but brought none. */
    const char *folder = program ? path_resolved(path_parent(program)) : NULL;
    if (!why && folder && !same(folder, "/usr/bin")) {
        /* A link's own directory counts too: the gcc beside a g++ is run as well. */
        why = objection_to_sharing(setting->file, path_join(folder, path_name(program)));
        why = why ? why : objection_to_sharing(setting->file, path_resolved(program));
    }
    if (why || names_compiler(name) || matches_any(path_name(name), "ccache sccache"))
        return why;
    return format("%s is no compiler, ccache or sccache", name);
}

/* Whether the shim would come upon it with no word from the file. */
static bool is_found_anyway(Strings search, const char *program)
{
    return FIND(toolkit, discover_toolkits(search, NULL), same((*toolkit)->nvcc, program)) ||
           FIND(entry, discover_on_path(SIZE_MAX), same(entry->program, program));
}

/* `path` is a toolkit's directory or its nvcc, which may be a link or a wrapper for another. */
static const char *objection_to_toolkit(const SettingsFile *file, const char *path, Strings search)
{
    const char *real = path_resolved(path), *nvcc = discover_nvcc_at(path);
    const char *program = is_folder(real) ? path_resolved(path_join(real, "bin/nvcc")) : real;
    const char *why = objection_to_owner(path);
    if (why)
        return why;
    if (is_program(real) && !same(path_name(real), "nvcc"))
        return format("%s is no nvcc", real);
    why = FIRST(part, STRINGS(real, program, nvcc), objection_to_sharing(file, *part));
    return why && nvcc && is_found_anyway(search, program) && is_found_anyway(search, nvcc) ? NULL
                                                                                            : why;
}

static const char *objection_to_search(const SettingsFile *file, const char *folder, Strings search)
{
    Strings programs = path_expand(folder, "*/bin/nvcc");
    if (!programs.count || path_exists(path_join(folder, "bin/nvcc")))
        return objection_to_toolkit(file, folder, search);
    const char *why = objection_to_owner(folder);
    return why ? why
               : FIRST(program, programs,
                       objection_to_toolkit(file, path_prefix(*program), search));
}

const char *objection_to_location(const Setting *setting, Strings search)
{
    if (setting->key->kind == VALUE_PROGRAM)
        return objection_to_program(setting);
    if (setting->key->kind == VALUE_TOOLKIT)
        return objection_to_toolkit(setting->file, setting->value, search);
    return FIRST(folder, setting->words,
                 **folder == '/' ? objection_to_search(setting->file, *folder, search) : NULL);
}
