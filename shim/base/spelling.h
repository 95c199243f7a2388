/* "Did you mean ...?" */
#pragma once

#include "shim/base/text.h"

/* The candidate that `word` is most likely a slip for, or NULL. */
const char *closest(const char *word, Strings candidates);
