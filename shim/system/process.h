/* The processes that led to this one, from /proc. Without /proc there are none. */
#pragma once

#include "shim/base/text.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;
    const char *name;    /* as ps shows it, which for a script is the script's */
    const char *started; /* with the pid, names the process for good */
    bool is_python, is_uv;
} Process;

typedef VECTOR(Process) Processes;

/* The parent first. It may leave out those above the last Python or uv. */
Processes process_ancestors(void);
/* The Python that ran this call, directly or through a shell; else NULL. */
const Process *process_python_caller(void);
/* Where to look for a .nvccrc: this working folder, then that of each Python, pip or uv above. */
Strings process_start_folders(void);

/* Each is NULL, or empty, when it cannot be read. */
const char *process_start_time(pid_t pid);
const char *process_link(const Process *process, const char *name);
const char *process_variable(const Process *process, const char *name);
Strings process_arguments(const Process *process);
/* The first mapped file whose path ends in `suffix`. */
const char *process_mapped_file(const Process *process, const char *suffix);

/* True for a setup.py or a build backend, as against a notebook or an application. */
bool process_is_build(const Process *process);
