/* The step of a real call that ties it to its build, and that `explain` therefore leaves out. */
#pragma once

#include "shim/call/call.h"

/*
 * A version probe from Python readies the door and the build directory; a compile holds and records
 * them.
 */
Problem *call_join_build(const Call *call);
