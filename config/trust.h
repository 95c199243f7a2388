/* The trust rule: what a project's .nvccrc may do before its reader has approved it. */
#pragma once

#include "config/setting.h"

/* NULL when the setting may apply. `search` is the user's own `search`, if there is one. */
Problem *trust_check(const Setting *setting, Strings search);
/* By a record, or by NVCC_SHIM_TRUST. */
bool trust_is_given(const SettingsFile *file);
/* Whether `nvcc-shim trust` recorded exactly this content for this path. */
bool trust_is_recorded(const SettingsFile *file);
Problem *trust_record(const SettingsFile *file);
