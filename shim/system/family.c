/* This runs each second for as long as a compile does, so it takes nothing from the arena. */
#include "shim/system/system.h"

#include <dirent.h>
#include <signal.h>

enum { PATH_ROOM = 64 };

/* Signal 0 harms nobody. */
static uint64_t visit_below(pid_t parent, int signal)
{
    char path[PATH_ROOM];
    snprintf(path, sizeof path, "/proc/%d/task", parent);
    DIR *threads = opendir(path);
    uint64_t bytes = 0;
    for (const struct dirent *thread; threads && (thread = readdir(threads));) {
        char list[4 * KIB], sizes[PATH_ROOM], *rest = list;
        snprintf(path, sizeof path, "/proc/%d/task/%.10s/children", parent, thread->d_name);
        file_peek(path, list, sizeof list);
        for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;) {
            snprintf(path, sizeof path, "/proc/%d/statm", child);
            file_peek(path, sizes, sizeof sizes);
            bytes += strtoull(strchrnul(sizes, ' '), NULL, 10) * (uint64_t)getpagesize();
            bytes += visit_below(child, signal);
            kill(child, signal);
        }
    }
    if (threads)
        closedir(threads);
    return bytes;
}

uint64_t family_memory(pid_t top)
{
    return visit_below(top, 0);
}

void family_end(void)
{
    visit_below(getpid(), SIGTERM);
}
