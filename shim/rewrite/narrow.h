/* The `arch` setting: keeps of the build's targets only what the chosen GPUs need. */
#pragma once

#include "shim/rewrite/rewrite.h"
#include "shim/rewrite/targets.h"

void narrow_targets(Command *command, Groups *groups, const TargetFacts *facts);
