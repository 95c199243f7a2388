/* What the table's edits do to a command. */
#pragma once

#include "shim/arguments/command.h"
#include "shim/cure/match.h"

/* What a build has that an edit may use. Any path may be NULL. */
typedef struct {
    const char *own_headers; /* the shim's cures directory */
    const char *cuda_root;
    const char *site; /* PyTorch's site-packages */
    bool keeps_half_macros;
} CurePaths;

unsigned circumstances_of(const Command *command, const CurePaths *paths);
/* Records its changes in the command. It makes none that is there already, or that cannot help. */
void apply_edit(Command *command, const Match *match, const CurePaths *paths);
