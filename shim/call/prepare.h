/* Makes a call ready to run, without running or holding anything. */
#pragma once

#include "shim/call/call.h"

/* With a compiler `real` it, the call is the C++ driver's. */
Problem *call_decide(Call *call, Request request, RealCompiler real, Strings arguments);
/* Applies the settings and every repair to the command. */
Problem *call_rewrite(Call *call);
