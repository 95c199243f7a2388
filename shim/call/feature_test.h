/* A build's test of what compiles must get the true answer, so it is never cured. */
#pragma once

#include "shim/arguments/command.h"

bool is_feature_test(const Command *command);
