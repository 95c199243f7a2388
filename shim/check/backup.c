/*
 * A backup is a directory in site-packages. It has a hard link to each file, named by its number,
 * and then a list: the package's name, and the path of each file. It counts while the list exists.
 */
#include "shim/check/check.h"

#include <signal.h>
#include <sys/sendfile.h>
#include <sys/wait.h>

#define BACKUP ".nvcc-shim-backup"
#define LIST "list"

static bool copy_file(const char *from, const char *to)
{
    struct stat status;
    int source = open(from, O_RDONLY | O_CLOEXEC), target = -1;
    if (source >= 0 && fstat(source, &status) == 0)
        target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode & 0777);
    ssize_t sent = target < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(target, source, NULL, 64 * (size_t)MIB);
    bool is_copied =
        sent == 0 && futimens(target, (struct timespec[]){status.st_atim, status.st_mtim}) == 0;
    if (source >= 0)
        close(source);
    return target >= 0 && close(target) == 0 && is_copied;
}

/* Installers replace a file, so a link holds its content. A build may write into one instead. */
static bool duplicate(const char *from, const char *to, bool may_link)
{
    return (may_link && link(from, to) == 0) || copy_file(from, to);
}

static bool put_back(const char *saved, const char *path)
{
    const char *temporary = CONCAT(path, BACKUP);
    unlink(temporary);
    return same_file(saved, path) ||
           (make_folders(path_parent(path)) && duplicate(saved, temporary, true) &&
            rename(temporary, path) == 0);
}

/* What the new install has added, and what a killed pip had set aside under names with a ~. */
static void remove_new(const char *site, const char *name, const Set *old)
{
    EACH (package, packages_in(STRINGS(site))) {
        if (!same(package->name, name))
            continue;
        EACH (path, package_files(package))
            if (!set_has(old, *path))
                unlink(*path);
        if (!set_has(old, path_join(package->info, "METADATA")))
            remove_tree(package->info);
    }
    Set tops = {0};
    EACH (path, old->items)
        if (path_within(*path, site))
            set_add(&tops, before_any(*path + strlen(site) + 1, "/"));
    EACH (entry, folder_names(site))
        if (**entry == '~' && FIND(top, tops.items, **top && same(*top + 1, *entry + 1)))
            remove_tree(path_join(site, *entry));
}

static void discard(const char *directory)
{
    unlink(path_join(directory, LIST));
    remove_tree(directory);
}

Problem *backup_restore(const char *directory)
{
    File list = file_head(path_join(directory, LIST), 256 * (size_t)MIB);
    Strings fields = cache_decode(list.text, list.size);
    if (fields.count) {
        Set old = set_of(strings_from(fields.at + 1));
        remove_new(path_parent(directory), fields.at[0], &old);
    }
    for (size_t i = 1; i < fields.count; i++)
        if (!put_back(format("%s/%zu", directory, i), fields.at[i]))
            return problem_fix(problem_new("rebuild-interrupted", "cannot put %s back: %s",
                                           fields.at[i], strerror(errno)),
                               "remove the cause, and run nvcc-shim rebuild again");
    discard(directory);
    return NULL;
}

Strings backups_left(const Site *site)
{
    Strings left = {0};
    EACH (directory, site->sites)
        if (path_exists(CONCAT(*directory, "/" BACKUP "/" LIST)))
            PUSH(left, path_join(*directory, BACKUP));
    return left;
}

Problem *backup_lock(const Site *site)
{
    const char *prefix = path_real(path_prefix(site->python));
    const char *path = state_path(CONCAT("lines/lock-", digest(STRINGS(prefix))));
    if (path && lock_file(path, false) >= 0)
        return NULL;
    if (!path || errno != EWOULDBLOCK)
        return state_problem("a lock");
    return problem_fix(problem_new("rebuild-running", "another rebuild is changing %s", prefix),
                       "run this one again when that has ended");
}

/*
 * The guard has a session of its own, so that it outlives a kill of the whole job. The installer
 * inherits the lifeline, so the guard waits for that to end too.
 */
static bool start_guard(Backup *backup)
{
    int ends[2], ready[2];
    char byte;
    if (pipe(ends) != 0 || pipe(ready) != 0 || (backup->guard = fork()) < 0)
        return false;
    if (!backup->guard) {
        setsid();
        signal(SIGTERM, SIG_IGN); /* as a batch system sends to every process of a job */
        close(ends[1]);
        close(ready[1]);
        Problem *problem = read(ends[0], &byte, 1) == 0 ? backup_restore(backup->directory) : NULL;
        if (problem)
            problem_print(problem);
        _exit(0);
    }
    close(ends[0]);
    close(ready[1]);
    backup->lifeline = ends[1];
    return read(ready[0], &byte, 1) == 0 && close(ready[0]) == 0;
}

Problem *backup_begin(const Extension *extension, Backup *backup)
{
    const Package *package = &extension->package;
    *backup = (Backup){path_join(package->site, BACKUP)};
    Set files = set_of(package_files(package));
    EACH (path, extension->libraries)
        set_add(&files, *path);
    Strings fields = STRINGS(package->name);
    bool is_saved = remove_tree(backup->directory) && make_folders(backup->directory);
    EACH (path, files.items)
        if (is_saved && path_exists(*path) && !is_folder(*path)) {
            is_saved = duplicate(*path, format("%s/%zu", backup->directory, fields.count),
                                 path_within(*path, package->site));
            PUSH(fields, *path);
        }
    Text list = cache_encode(fields);
    if (is_saved && start_guard(backup) &&
        file_write(path_join(backup->directory, LIST), list.at, list.count, 0666))
        return NULL;
    Problem *problem = problem_new("rebuild-failed", "cannot save the install of %s in %s: %s",
                                   package->name, package->site, strerror(errno));
    backup_end(backup, true);
    return problem_fix(problem, "run it as the owner of that directory, with room on its disk");
}

Problem *backup_end(Backup *backup, bool keep_new)
{
    Problem *problem = keep_new ? NULL : backup_restore(backup->directory);
    if (keep_new)
        discard(backup->directory);
    if (backup->guard > 0) {
        kill(backup->guard, SIGKILL);
        waitpid(backup->guard, NULL, 0);
        close(backup->lifeline);
    }
    return problem;
}
