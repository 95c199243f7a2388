/* From a command's options to the question that it asks of the context. */
#pragma once

#include "shim/cli/cli.h"
#include "shim/context/context.h"

/* What typing `nvcc` here would get, unless --cuda or --python speak of another build. */
Request request_of(const Invocation *invocation);
/* Makes `value`, as typed for --cuda, the strongest setting. NULL changes nothing. */
void pin_for_now(const char *value);
/* Points this install's front door, if it has one, at what a new build here would get. */
Problem *move_own_door(Request request);
