/* The paths in settings. A file's start from its directory, since builds run in many. */
#pragma once

#include "config/setting.h"

bool looks_like_path(const char *value);
/* Absolute, with ~ expanded. */
const char *setting_path(const Setting *setting, const char *typed);
/* An added flag, with each path in its value made fit for a compile in any directory. */
Flag flag_with_paths_settled(const Setting *setting, Flag flag);
