/* All settings in force: the environment, the .nvccrc files, the user's file and the system's. */
#pragma once

#include "config/setting.h"
#include "shim/system/arch.h"

/* Names a directory whose .nvccrc counts first, for compiles that must not run in it. */
#define PROJECT_VARIABLE "_NVCC_SHIM_PROJECT"

typedef struct {
    SettingList all; /* weakest first */
    const Setting *chosen[KEY_COUNT];
    SettingList add, remove, cxx_add, cxx_remove;
} Settings;

/*
 * Reads everything, and applies what stands outside [cuda N] sections. `starts` are the directories
 * from which a .nvccrc is looked for upward, strongest first.
 */
Problem *settings_load(Settings *settings, Strings starts);
/* Applies them again, now with the sections that fit this toolkit. */
Problem *settings_apply(Settings *settings, Version toolkit);

const char *settings_value(const Settings *settings, KeyId key);
bool settings_are(const Settings *settings, KeyId key, const char *keyword);
/* None for a keyword. */
Archs settings_archs(const Settings *settings, KeyId key);
/* "gencode = error (/project/.nvccrc:3)", for a reason in a message. */
const char *settings_cite(const Settings *settings, KeyId key);
/* The bytes that a build may take: 0 for `memory = off`, and UINT64_MAX when nothing tells. */
uint64_t settings_memory(const Settings *settings);

/* The .nvccrc in or above `folder`, never the one in the home directory; or NULL. */
const char *nearest_settings_path(const char *folder);
