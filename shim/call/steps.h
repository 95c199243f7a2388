/* The steps that ready a command, in their order. Each has the file of its name. */
#pragma once

#include "shim/call/call.h"

/* Points another toolkit's directories at the build's own, or refuses where g++ would not. */
Problem *agree_with_folders(Call *call);
/* Gathers what the rules for targets need to know, and applies them. */
Problem *settle_targets(Call *call);
/* The -ccbin of `command`, the call's or a copy. Call it again when its -std has changed. */
Problem *settle_host_compiler(const Call *call, Command *command);
/* Has the outputs of another decision rebuilt, or refuses. The call writes to `directory`. */
Problem *settle_conflicts(const Call *call, Records records, const char *directory);
