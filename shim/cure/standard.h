/* The C++ standard of a command, by its year's last two digits. */
#pragma once

#include "shim/arguments/command.h"

/* What the PyTorch on the include path demands; 0 when there is none. */
int pytorch_standard(const Command *command);
int asked_standard(const Command *command);
/* Raises each -std that is lower, also those for nvcc's host compiler. */
void raise_standard(Command *command, int standard, const char *reason);
