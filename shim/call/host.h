/* The `host_compiler` setting, for one call. */
#pragma once

#include "shim/call/plan.h"
#include "shim/host/compiler.h"

/* The compiler that the setting names; `*compiler` is NULL for `auto` and `keep`. */
Problem *host_compiler_pinned(const Settings *settings, const Compiler **compiler);
/* The name that nvcc is given for it, by -ccbin or NVCC_CCBIN; or NULL. */
const char *host_compiler_asked(const Command *command);
Problem *plan_host_compiler(Plan *plan);
