/* The values of `add` and `remove`, and of their kin for the C++ compiler. */
#pragma once

#include "config/setting.h"

/* Fills in `flags`, `words` and `value`. Returns why the text is no list of flags, or NULL. */
const char *setting_read_flags(Setting *setting, const char *typed);
