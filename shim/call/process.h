/* The process that carries out a call, for its command or for an edited copy. */
#pragma once

#include "shim/call/call.h"

/* Tells a shim behind a wrapper script that the settings' flags are in the command already. */
#define REWRITTEN_VARIABLE VISITED_VARIABLE "_WITH_FLAGS"

/* With every flag among its words, as `explain` shows it. */
Child call_child(const Call *call, const Command *command);
/* The same to be started: flags that outgrow a command line go back into options files. */
Child call_child_to_start(const Call *call, const Command *command);
bool is_too_long(Strings words);
/* The same as a line for a shell. */
const char *call_shell_line(const Call *call, const Command *command);
