/* The try with lean headers, which comes before the command as it was asked. */
#pragma once

#include "shim/call/attempt.h"

/* As attempt_run. The errors are always those of the whole headers, so no cure sees any others. */
Attempt attempt_lean_first(const Call *call, const Command *command);
