/* What stands in for one target that a toolkit lacks. */
#pragma once

#include "shim/rewrite/targets.h"
#include "shim/toolkit/toolkit.h"

/* False for what is no GPU, such as sm_122. */
bool target_exists(Arch arch, const Toolkit *toolkit);
/* What nvcc builds for when no target is named. */
Arch default_target(const Toolkit *toolkit);

/* The part of the code that the toolkit lacks, as its flag spells it; NULL when it lacks none. */
const char *code_lacking(Code code, const Toolkit *toolkit);
/* Turns the code into its stand-in. False when it has none and must be dropped. */
bool code_substitute(Code *code, const Toolkit *toolkit);

/* Of the toolkit's targets that can stand in for others; none when there is none. */
Arch lowest_target(const Toolkit *toolkit);
Arch highest_target_up_to(const Toolkit *toolkit, int number);
