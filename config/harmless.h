/* Which flags a .nvccrc may add without `nvcc-shim trust`. */
#pragma once

#include "config/setting.h"

/* Why a flag of this setting could run a program, write a file or bring in code; else NULL. */
const char *objection_to_flags(const Setting *setting);
