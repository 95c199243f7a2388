/* Checks a value as typed against its key, and brings it into its plain form. */
#pragma once

#include "config/setting.h"

/* Fills in `value`, `words` and `flags` from the text as typed. */
Problem *setting_read(Setting *setting, const char *typed);
