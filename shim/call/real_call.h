/* The process that carries out a plan, for the command as it stands now. */
#pragma once

#include "shim/base/child.h"
#include "shim/call/plan.h"

Child plan_child(const Plan *plan);
/* The same as a line for a shell. */
const char *plan_shell_line(const Plan *plan);
