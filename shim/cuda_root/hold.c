#include "shim/cuda_root/hold.h"

#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/cuda_root/kept.h"
#include "shim/system/build.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* A process on another host cannot be looked at, so its hold ends after this long. */
enum { FOREIGN_HOLD_SECONDS = 12 * 60 * 60, NANOSECONDS = 1000 * 1000 * 1000 };

/* A hold is a link that is named for its process, and points to that one's working directory. */
static const char *hold_path(const char *door, const Process *holder)
{
    return CONCAT(door, "/holds/", process_id(holder));
}

bool hold_is_ours(const char *door)
{
    const Process *owner = build_of_call()->owner;
    return owner && path_link(hold_path(door, owner));
}

void hold_take(const char *door)
{
    const Process *owner = build_of_call()->owner;
    const char *folder = owner ? process_link(owner, "cwd") : NULL;
    if (owner)
        link_write(hold_path(door, owner), folder ? folder : "?");
}

static const Process *ancestor_with(const char *id)
{
    Processes ancestors = process_ancestors();
    EACH (process, ancestors)
        if (same(process_id(process), id))
            return process;
    return NULL;
}

/* A script that compiled earlier, and now starts this call, has gone on to something else. */
static bool is_over(const char *hold)
{
    const Process *above = ancestor_with(path_name(hold));
    if (above)
        return !process_is_runner(above) && !process_is_setup(above);
    struct stat status;
    Life life = process_life(path_name(hold));
    return life == LIFE_UNKNOWN
               ? lstat(hold, &status) != 0 || time(NULL) - status.st_mtime > FOREIGN_HOLD_SECONDS
               : life == LIFE_ENDED;
}

static const char *described(const char *id, const char *folder)
{
    Strings parts = split(id, " ");
    return format("process %s on %s, building in %s", parts.at[1], parts.at[0],
                  folder ? folder : "?");
}

static bool names_door(const char *text, const char *door)
{
    return after_marker(text, CONCAT(door, "/include")) ||
           after_marker(text, CONCAT(door, "/lib64"));
}

/* In a kept directory, make may have only g++'s work left. */
static bool resumes_by_path(const Process *runner, Strings builds, const char *door)
{
    if (!strings_have(builds, process_link(runner, "cwd")))
        return false;
    const char *root = process_variable(runner, "CUDA_HOME");
    return !root || same(root, door);
}

/* g++ and ninja use the door without telling the shim. */
static const char *silent_user(const char *door)
{
    Strings builds = kept_builds();
    Processes all = process_all();
    EACH (process, all) {
        bool uses_it = process_is_runner(process)
                           ? resumes_by_path(process, builds, door) ||
                                 names_door(build_ninja_file(process), door)
                           : matches_any(process->name, "*++* *gcc* cc cc1plus ld ld.*") &&
                                 names_door(join(process_arguments(process), " "), door);
        if (uses_it && !ancestor_with(process_id(process)))
            return described(process_id(process), process_link(process, "cwd"));
    }
    return NULL;
}

const char *hold_of_another(const char *door)
{
    const char *holds = path_join(door, "holds");
    Strings names = folder_names(holds);
    const char *holder = NULL;
    EACH (name, names) {
        const char *hold = path_join(holds, *name);
        if (is_over(hold))
            unlink(hold);
        else
            holder = described(*name, path_link(hold));
    }
    return holder ? holder : silent_user(door);
}

static const char *boot_id(void)
{
    const char *id = file_head("/proc/sys/kernel/random/boot_id", KIB).text;
    return id && *id ? trim(id) : "?";
}

/*
 * The record: the boot, the time in the ticks that processes start by, and the mover's ancestors.
 */
void hold_record_move(const char *door)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    long tick = NANOSECONDS / sysconf(_SC_CLK_TCK);
    Strings fields = STRINGS(
        boot_id(),
        format("%lld", (long long)(now.tv_sec * (NANOSECONDS / tick) + now.tv_nsec / tick)));
    Processes ancestors = process_ancestors();
    EACH (process, ancestors)
        PUSH(fields, process_id(process));
    link_write(path_join(door, "moved"), join(fields, ","));
    nanosleep(&(struct timespec){0, tick - now.tv_nsec % tick}, NULL);
}

bool hold_was_disturbed(const char *door)
{
    const Build *build = build_of_call();
    const Process *first = build->runner ? build->runner : build->owner;
    Strings fields = split(path_link(path_join(door, "moved")), ",");
    unsigned long long started = first ? strtoull(first->started, NULL, 10) : 0;
    return started && fields.count >= 2 && strtoull(fields.at[1], NULL, 10) >= started &&
           !strings_have(fields, process_id(first)) && same(fields.at[0], boot_id());
}
