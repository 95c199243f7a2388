/* Picks, among the installed toolkits, the one that best meets a wish. */
#pragma once

#include "config/settings.h"
#include "shim/pytorch/torch.h"
#include "shim/toolkit/discover.h"

typedef struct {
    Version version; /* none takes the newest of all; ANY_MINOR the newest of that major */
    bool exact;      /* no other minor may stand in */
    const Settings *settings;
    const Torch *torch; /* may be NULL */
} Requirement;

/* NULL when none does. `*found` then holds all that were considered. */
Toolkit *match_toolkit(const Requirement *need, Toolkits *found);
Toolkits installed_toolkits(const Settings *settings, const Torch *torch);
