/* What ties a real call, or `run`, to the record of its build. `explain` leaves this out. */
#pragma once

#include "shim/call/call.h"

/*
 * A setup.py's probe readies the door and the build's directory. A compile gets its record, unless
 * it would meet outputs of another decision. `problem` is an earlier step's, and is passed on.
 */
Problem *call_join_build(Call *call, Problem *problem);

/* Before `run` starts its command in `directory`. With `is_tree`, it builds anywhere below. */
void run_join_build(const Context *context, const char *directory, bool is_tree);
/* After it. */
void run_leave_build(void);
