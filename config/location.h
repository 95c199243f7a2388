/* Whether a toolkit or program that a .nvccrc names could have come with that file. */
#pragma once

#include "config/setting.h"

/* Why the paths of this setting need trust, or NULL. `search` is where the user has it look. */
const char *objection_to_location(const Setting *setting, Strings search);
/* Whether a header or directory, and all below it, cannot have come with the file. */
bool is_out_of_reach(const SettingsFile *file, const char *path);
/* Whether the file is this user's or root's, and closed to everyone else. */
bool is_own_file(const struct stat *status);
/* With its links resolved, if it exists. */
const char *path_resolved(const char *path);
