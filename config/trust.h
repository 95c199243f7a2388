/* The trust rule: what a project's .nvccrc may do before its reader has approved it. */
#pragma once

#include "config/setting.h"

/* NULL when the setting may apply. */
Problem *trust_check(const Setting *setting);
/* Whether `nvcc-shim trust` recorded exactly this content for this path. */
bool trust_is_recorded(const SettingsFile *file);
Problem *trust_record(const SettingsFile *file);
/* Whether the file is this user's or root's, and closed to everyone else. */
bool trust_is_own(const struct stat *status);
