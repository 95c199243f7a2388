#include "shim/cuda_root/door.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/self.h"
#include "shim/cuda_root/view.h"
#include "shim/toolkit/discover.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define USE_RUN "nvcc-shim run -- COMMAND, or once for this environment: nvcc-shim enable"

/* A process on another host cannot be looked at, so its hold ends after this long. */
enum { FOREIGN_HOLD_SECONDS = 12 * 60 * 60 };

bool is_door(const char *root)
{
    return same(path_link(path_join(root, "include")), "view/include");
}

const char *own_door(void)
{
    const char *shim = own_program("nvcc");
    return shim && is_door(path_prefix(shim)) ? path_prefix(shim) : NULL;
}

const char *door_nvcc(const char *door)
{
    return view_nvcc(path_join(door, "view"));
}

bool door_is_named(const char *door, const char *include_folder)
{
    if (!strstr(include_folder, "include"))
        return false;
    const char *path = path_absolute(include_folder), *root = path_parent(path);
    if (path_within(path, door))
        return after_prefix(path + strlen(door), "/include");
    /* The door may be spelled through a link; its last name is then still the same. */
    return same(path_name(root), path_name(door)) && same_file(root, door);
}

static const char *shown_title(const char *door)
{
    const char *nvcc = door_nvcc(door);
    return nvcc ? CONCAT("CUDA ", toolkit_title(toolkit_inspect(nvcc))) : "no toolkit";
}

Problem *door_mismatch(const char *door, const Toolkit *selected)
{
    Problem *problem =
        problem_new("this compile needs CUDA %s, but takes its headers from %s, which "
                    "shows %s",
                    toolkit_title(selected), door, shown_title(door));
    problem_detail(problem, "why",
                   "the build did not ask for nvcc's version first, as a JIT build "
                   "does not, so PATH alone cannot reach it");
    return problem_fix(problem, USE_RUN);
}

static const char *host_name(void)
{
    struct utsname host;
    uname(&host);
    return join(split(host.nodename, "/ "), "_");
}

/* A hold is a link named "HOST PID START", which points to the holder's working folder. */
static bool is_alive(const char *hold)
{
    Strings parts = split(path_name(hold), " ");
    if (parts.count != 3)
        return false;
    if (same(parts.at[0], host_name()))
        return same(process_start_time(take_number(&parts.at[1])), parts.at[2]);
    struct stat status;
    return lstat(hold, &status) == 0 && time(NULL) - status.st_mtime < FOREIGN_HOLD_SECONDS;
}

static const char *hold_path(const char *door, const Process *holder)
{
    return format("%s/holds/%s %d %s", door, host_name(), holder->pid, holder->started);
}

/* Clears the holds of builds that have ended. */
static const char *living_hold(const char *door, const Process *asker)
{
    const char *living = NULL, *holds = path_join(door, "holds");
    Strings names = folder_names(holds);
    EACH (name, names) {
        const char *hold = path_join(holds, *name);
        if (!is_alive(hold))
            unlink(hold);
        else if (!asker || !same(hold, hold_path(door, asker)))
            living = hold;
    }
    return living;
}

static Problem *held(const char *door, const char *hold, const Toolkit *toolkit)
{
    const char *folder = path_link(hold);
    Strings parts = split(path_name(hold), " ");
    Problem *problem = problem_new("this build needs CUDA %s, but another build holds %s on %s",
                                   version_text(toolkit->version), door, shown_title(door));
    problem_detail(problem, "holder", "process %s on %s, building in %s", parts.at[1], parts.at[0],
                   folder ? folder : "?");
    return problem_fix(problem, USE_RUN);
}

static Problem *read_only(const char *door, const Toolkit *toolkit)
{
    const char *cause = strerror(errno);
    return problem_fix(
        problem_new("this build needs CUDA %s, but %s shows %s and cannot be changed: %s",
                    version_text(toolkit->version), door, shown_title(door), cause),
        USE_RUN);
}

static Problem *move(const char *door, const Toolkit *toolkit, const Process *asker)
{
    const char *link = path_join(door, "view"), *hold = living_hold(door, asker), *view;
    bool shows_it = same(door_nvcc(door), toolkit->nvcc);
    if (hold && !shows_it && door_nvcc(door))
        return held(door, hold, toolkit);
    Problem *problem = view_prepare(toolkit, &view);
    if (problem || same(path_link(link), view))
        return shows_it ? NULL : problem;
    utimensat(AT_FDCWD, path_join(view, "include/" RUNTIME_HEADER), NULL, 0);
    if (!link_write(link, view))
        return shows_it ? NULL : read_only(door, toolkit);
    note(NOTICE, "%s now shows CUDA %s", door, toolkit_title(toolkit));
    return NULL;
}

Problem *door_show(const char *door, const Toolkit *toolkit, const Process *holder)
{
    int lock = lock_file(path_join(door, "door.lock"), true);
    if (lock < 0) {
        int error = errno;
        bool shows_it = same(door_nvcc(door), toolkit->nvcc);
        errno = error;
        return shows_it ? NULL : read_only(door, toolkit);
    }
    Problem *problem = move(door, toolkit, holder);
    if (!problem && holder) {
        const char *folder = process_link(holder, "cwd");
        link_write(hold_path(door, holder), folder ? folder : "?");
    }
    close(lock);
    return problem;
}
