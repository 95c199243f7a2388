/*
 * The build that a call belongs to. `run` names its build in the environment; what drives the
 * compiles within it, or without it, is read from the processes above, here and nowhere else.
 */
#pragma once

#include "shim/system/process.h"

/* Each pointer but `root` and `line` may be NULL: a command typed at a prompt has no owner. */
typedef struct {
    const char *run;          /* the id of the `nvcc-shim run` above */
    const char *id;           /* of the owner */
    const Process *owner;     /* lives from the build's first compile to its link */
    const Process *runner;    /* the outermost make or ninja below or at the owner */
    const Process *python;    /* the Python that runs it all */
    const Process *installer; /* pip or uv, which hide the build's output */
    bool is_loose;            /* the owner is just some script, which may go on to other builds */
    const char *root;         /* the directory that the owner works in */
    const char *line;         /* the same whenever `run` or a script is started alike; else "" */
} Build;

const Build *build_of_call(void);
/* True for a setup.py or a build backend, as against a notebook or an application. */
bool process_is_setup(const Process *process);
/* Whether a setup.py made this call itself, as it does before anything is compiled. */
bool build_is_starting(void);

/* Makes this process the `run` of all that it starts. `options` are its own, as shell code. */
void build_begin(Strings command, const char *options);
/* Returns the notices that were left for it to print. */
Strings build_end(void);

/* Whether `run` will print the notices, since this stderr may be hidden. */
bool build_defers_notices(void);
/* Those of `texts` that this build has not had yet, which it now has. */
Strings build_new_notices(Strings texts);

/* The command that a person typed to start the build; none when this program is not part of one. */
Strings build_command(void);
/* For a fix: that command, or else a pip install, under `nvcc-shim run` with these options. */
const char *build_under_run(const char *options);
/* For a fix: the build as it was started. */
const char *build_again(void);
