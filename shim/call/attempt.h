/* One try of a command, whose output is held back until it is known to be the last. */
#pragma once

#include "shim/base/child.h"
#include "shim/call/call.h"

typedef struct {
    Outcome outcome;
    Text output, errors; /* where the caller gave both one stream, `errors` holds both in order */
} Attempt;

/* `command` is the call's or an edited copy. */
Attempt attempt_run(const Call *call, const Command *command);
/* Whether a signal ended it, so that no other try may follow. */
bool attempt_was_stopped(const Attempt *attempt);
/* Passes its output on. */
void attempt_show(const Attempt *attempt);
/* Becomes the compiler, for a call that has no second try. */
noreturn void become_compiler(const Call *call);
