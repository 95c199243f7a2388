/* The -ccbin of one nvcc command. */
#pragma once

#include "shim/call/call.h"

/* `command` is the call's or a copy. Call it again when its -std has changed. */
Problem *settle_host_compiler(const Call *call, Command *command);
