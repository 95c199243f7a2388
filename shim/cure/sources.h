/* Takes apart a command with several sources, so that each is cured by itself. */
#pragma once

#include "shim/arguments/command.h"

Strings sources_of(const Command *command);
/* Whether it goes on from objects to a program or a library. */
bool command_links(const Command *command);
/* The command for its source at `index` alone. With an `object`, it only compiles, to there. */
Command *command_for_source(const Command *command, size_t index, const char *object);
/* The command with these in the places of its sources. */
Command *command_for_objects(const Command *command, Strings objects);
