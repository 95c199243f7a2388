/* One try of a command, whose output is held back until it is known to be the last. */
#pragma once

#include "shim/call/call.h"
#include "shim/cure/cure.h"

/* `command` is the call's or an edited copy. */
Attempt attempt_run(const Call *call, const Command *command);
/* Passes its output on. */
void attempt_show(const Attempt *attempt);
/* For a call that has no second try. It waits only where it must see an output written. */
noreturn void become_compiler(const Call *call);
