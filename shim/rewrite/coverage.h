/* A repair must leave each GPU code that it can run. */
#pragma once

#include "shim/rewrite/rewrite.h"
#include "shim/rewrite/targets.h"

/* Refuses when `before` served the GPU and `groups` do not. May add code that its driver needs. */
Problem *keep_gpu_served(Groups *groups, Codes before, Arch gpu, const Command *command,
                         const TargetFacts *facts);
/* Gives the problem its fix: a toolkit that has `arch`. */
Problem *naming_a_toolkit_for(Problem *problem, Arch arch, const Toolkit *toolkit);
