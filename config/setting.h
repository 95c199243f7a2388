/* One `key = value`, checked and in its plain form, with where it was said. */
#pragma once

#include "config/keys.h"

typedef struct {
    const char *path;
    File content;
    bool guarded; /* a project's .nvccrc that has not been trusted */
} SettingsFile;

typedef struct {
    const Key *key;
    const char *value;        /* keywords in lower case, paths absolute */
    Strings words;            /* for add, remove and search */
    Flags flags;              /* for add and remove */
    const SettingsFile *file; /* NULL for a variable */
    int line;
    Version section; /* from [cuda N] */
} Setting;

typedef VECTOR(Setting) SettingList;

/* Its value for a message, with no secret. */
const char *setting_text(const Setting *setting);
/* "/project/.nvccrc:3" or "NVCC_SHIM_CUDA". */
const char *setting_origin(const Setting *setting);
