/* Changes to this process's environment, kept as a list for a shell or Python to make too. */
#pragma once

#include "shim/base/base.h"

/* NULL unsets. */
void variable_set(const char *name, const char *value);
/* The same for entries of the form NAME=value. */
void variables_put(Strings entries);
/* For a value that suits this build alone: what it replaces is kept, in the environment too. */
void variable_lend(const char *name, const char *value);
/* Undoes every loan that nobody has changed since, except `spared`, which may be NULL. */
void variables_restore(const char *spared);
/* Each variable that was touched: NAME=value, or NAME for one that is unset. */
Strings variables_changed(void);
