/*
 * -include puts a header ahead of the whole source. But the header that was lost came after the
 * macros that the source sets first, such as NDEBUG, and must see them.
 */
#pragma once

#include "shim/arguments/command.h"

/*
 * The text of a header that sets those macros, includes `headers`, and unsets them again for the
 * source. NULL when the command's one source starts with no macro.
 */
const char *prelude_for(const Command *command, Strings headers);
