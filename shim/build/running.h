/* What is known of a running build: a file of facts, named for the process that owns it. */
#pragma once

#include "shim/base/base.h"

typedef enum {
    FACT_WORD = 'w',    /* of the user's command */
    FACT_OPTIONS = 'o', /* of `run`, as shell code */
    FACT_LINE = 'l',    /* a digest of that command and of where it was typed */
    FACT_STREAM = 's',  /* the identity of run's stderr */
    FACT_HOST = 'h',    /* the host compilers that `run` decided on */
    FACT_PROGRAM = 't', /* a real nvcc or host compiler that it uses */
    FACT_CCACHE = 'a',  /* that this process was, before it became the shim */
    FACT_DOOR = 'd',    /* a front door that must not move */
    FACT_MARKED = 'm',  /* a shell that has had outputs marked, and may yet become the make */
    FACT_NOTICE = 'n',  /* that the build has been given */
    FACT_WAITING = 'p'  /* a notice that `run` is to print */
} Fact;

/* `id` is a process_id. With NULL, nothing is stored and nothing is found. */
Strings running_facts(const char *id, Fact kind);
/* The first, or NULL. */
const char *running_fact(const char *id, Fact kind);
/* Returns those of `texts` that the build did not have. */
Strings running_add(const char *id, Fact kind, Strings texts);
void running_end(const char *id);

/* The ids of the builds that have not ended. */
Strings running_builds(void);
/* "process 12 on HOST", for a message. */
const char *running_title(const char *id);
/* The id of a build that uses a toolkit or a compiler under `directory`, or NULL. */
const char *running_user_of(const char *directory);
