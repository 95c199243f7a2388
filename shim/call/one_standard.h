/*
 * Objects that asked for the same C++ standard may share a type whose layout depends on it. So once
 * a cure raises the standard of one, it holds for the others of the build, earlier ones included.
 */
#pragma once

#include "shim/call/call.h"

/* What other objects of the build have been raised to; else what the call asks for. */
int standard_of_build(const Call *call);
/*
 * After a compile with `standard`: stores that, and compiles again the objects that it leaves
 * behind. False when the call itself must be compiled again.
 */
bool standard_settle(const Call *call, int standard);
