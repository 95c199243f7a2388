/* Which of the processes above this one make up the build that a call belongs to. */
#pragma once

#include "shim/system/process.h"

/* Each may be NULL: a command typed at a prompt belongs to no build. */
typedef struct {
    const Process *owner;     /* lives from the build's first compile to its link */
    const Process *runner;    /* the outermost make or ninja below or at the owner */
    const Process *python;    /* the Python that runs it all */
    const Process *installer; /* pip or uv, which hide the build's output */
    bool is_loose;            /* the owner is just some script, which may go on to other builds */
} Build;

const Build *build_of_call(void);
/* True for a setup.py or a build backend, as against a notebook or an application. */
bool process_is_setup(const Process *process);
/* Whether a setup.py made this call itself, as it does before anything is compiled. */
bool build_is_starting(void);
/* The text of the build.ninja that a ninja works on; else NULL. */
const char *build_ninja_file(const Process *process);

/* The command that a person typed to start the build; none when this program is not part of one. */
Strings build_command(void);
/* For `run`, which knows it. */
void build_command_is(Strings words);
/* For a fix: that command, or else a pip install, under `nvcc-shim run` with these options. */
const char *build_under_run(const char *options);
