/* The processes that led to this one, from /proc. Without /proc there are none. */
#pragma once

#include "shim/base/base.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;
    const char *name;    /* as ps shows it, which for a script is the script's */
    const char *started; /* in clock ticks since the boot */
    pid_t parent;
    bool is_python, is_uv;
} Process;

typedef VECTOR(Process) Processes;

/* The parent first. */
Processes process_ancestors(void);
/* Every other process on this machine; `is_python` and `is_uv` are not set. */
Processes process_all(void);
/* Where to look for a .nvccrc: `first`, then the directory of each Python, pip or uv above. */
Strings process_start_folders(const char *first);

/* Each is NULL, or empty, when it cannot be read. */
const char *process_link(const Process *process, const char *name);
const char *process_variable(const Process *process, const char *name);
Strings process_arguments(const Process *process);
/* The first mapped file whose path ends in `suffix`. */
const char *process_mapped_file(const Process *process, const char *suffix);

bool process_is_shell(const Process *process);
/* make, ninja and their like. */
bool process_is_runner(const Process *process);

/* "HOST PID START", which names a process for good. */
const char *process_id(const Process *process);
const char *process_own_id(void);
/* The ancestor with that id, or NULL. */
const Process *process_above(const char *id);
/* That of a process on another host is unknown. */
typedef enum { LIFE_ENDED, LIFE_RUNNING, LIFE_UNKNOWN } Life;
Life process_life(const char *id);

/* In nanoseconds, by the clock that dates files. */
typedef long long Time;
#define SECOND 1000000000LL
#define TICK (SECOND / 100)

Time time_of(struct timespec time);
Time time_now(void);
/* Up to a TICK before it started, which is all that the kernel tells. */
Time process_start_time(const Process *process);
