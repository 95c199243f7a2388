/* Sets `cuda` in a settings file, and changes nothing else in it. */
#pragma once

#include "shim/base/base.h"

/* Makes the file if there is none. A trusted file stays trusted. */
Problem *pin_write(const char *path, const char *value);
