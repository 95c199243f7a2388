/* The rules must leave each GPU code that it can run. */
#pragma once

#include "shim/rewrite/rewrite.h"
#include "shim/rewrite/targets.h"

/* The codes that the binary would hold: nvcc's default when none is named. */
Codes codes_in_effect(Groups groups, const Toolkit *toolkit);
/*
 * Refuses when a rule took a GPU's code, and says so when the build never had any. `asked` is what
 * the build named, and `narrowed` what `arch` made of it. May add code that a driver needs.
 */
Problem *keep_gpus_served(Command *command, Groups *groups, Codes asked, Codes narrowed,
                          const TargetFacts *facts);
/* Gives the problem its fix: a toolkit that has `arch`. */
Problem *naming_a_toolkit_for(Problem *problem, Arch arch, const TargetFacts *facts);
/* Gives the problem its fix: a variable, which outranks every file. */
Problem *naming_a_setting(Problem *problem, KeyId key, const char *value);
