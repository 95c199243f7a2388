/* The one way to start another program. */
#pragma once

#include "shim/base/text.h"

#include <stdnoreturn.h>

typedef struct Child {
    const char *program; /* a path; NULL to use the first word */
    Strings words;
    Strings changes;    /* to the environment: NAME=value sets, NAME unsets */
    const char *folder; /* NULL to stay */
    int output, errors; /* descriptors for stdout and stderr; 0 to inherit */
    int input;          /* the same for stdin */
    int seconds;        /* a time limit, which also gives it a process group and no stdin */
    /* Called each second while it runs, and whenever `watched`, if not 0, can be read. */
    void (*meanwhile)(const struct Child *child, int seconds);
    int watched;
    /* In place of a program: a fork calls it, and exits with what it returns. */
    int (*function)(void *argument);
    void *argument;
} Child;

typedef struct {
    int error;  /* errno, when it could not start */
    int status; /* as from waitpid */
    int signal; /* one that arrived here meanwhile and was passed on */
    bool succeeded, timed_out;
    const char *text; /* from child_ask */
} Outcome;

/* Runs it to the end. Signals sent to this process go to it, and it dies if this process does. */
Outcome child_run(const Child *child);
/* Runs it for its stdout, and its stderr too unless `errors` is set. A signal ends this process. */
Outcome child_ask(Child child);
/* child_ask for a quick question: from the root directory, in English and with a time limit. */
Outcome child_probe(Strings words, Strings changes);
/* Becomes it. Returns only on failure, with errno set. */
void child_exec(const Child *child);

/* Whether its time limit or a signal ended it, so that another try may go better. */
bool outcome_was_cut_short(const Outcome *outcome);
/* Why it did not succeed, in a few words. */
const char *outcome_text(const Outcome *outcome);
/* Ends this process the way the child ended. */
noreturn void exit_like(const Outcome *outcome);
/* One action for the end of this process, by exit or by exit_like. Its forks do not inherit it. */
void exit_tidily(void (*action)(void));

/* A nameless file to hold output, or -1; and all that was written to it. */
int capture_open(void);
Text capture_read(int capture);
