/* Build directories that CMake or Meson has set up for one toolkit. */
#pragma once

#include "shim/arguments/command.h"

typedef struct {
    const char *folder; /* NULL when the command works in none */
    Version release;
} Configured;

Configured configured_for(const Command *command);
/* The nvcc that the CMake cache in `folder` names, or NULL. */
const char *configured_nvcc(const char *folder);
