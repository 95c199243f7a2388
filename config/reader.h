/* Reads the text of a settings file. */
#pragma once

#include "config/setting.h"

enum { LARGEST_SETTINGS_FILE = MIB };

/* Appends the file's settings in the order of its lines. */
Problem *settings_file_parse(const SettingsFile *file, SettingList *list);
/* `*file` stays NULL when there is none, or when it is a stranger's in a sticky directory. */
Problem *settings_file_open(const char *path, SettingsFile **file);
