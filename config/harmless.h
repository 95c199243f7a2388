/* Which flags a .nvccrc may add without `nvcc-shim trust`. */
#pragma once

#include "shim/arguments/flag.h"

/* The first flag that could run a program or write a file, or NULL. */
const char *first_risky_flag(Driver driver, Flags flags);
