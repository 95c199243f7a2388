/* The two steps of a real call that change the machine, and that `explain` therefore leaves out. */
#pragma once

#include "shim/call/plan.h"

/* Under `fetch = auto`, downloads the release that a selection missed. False when it did not. */
bool fetch_missing(const Settings *settings, const Selection *selection);
/* A version probe from Python moves the front door to the selected toolkit. */
Problem *attend_door(const Plan *plan);
