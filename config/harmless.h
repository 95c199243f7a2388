/* Which flags a .nvccrc may add without `nvcc-shim trust`. */
#pragma once

#include "shim/base/text.h"

/* The first flag that could run a program or write a file, or NULL. */
const char *first_risky_flag(Strings words);
