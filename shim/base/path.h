/* Names of files: taking them apart, resolving them and searching for them. */
#pragma once

#include "shim/base/text.h"

const char *path_join(const char *folder, const char *name);
const char *path_parent(const char *path);
const char *path_name(const char *path);
/* The name up to its first dot, which an object usually shares with its source. */
const char *stem_of(const char *path);
/* The directory above the one that holds `program`: /opt/cuda for /opt/cuda/bin/nvcc. */
const char *path_prefix(const char *program);
/* `path` seen from `folder`, with `.`, `..` and doubled slashes removed; links are not followed. */
const char *path_from(const char *folder, const char *path);
const char *path_absolute(const char *path);
/* With the links in its directory resolved. The file itself need not exist. */
const char *in_real_directory(const char *path);
/* True for the directory itself too. Compares names only. */
bool path_within(const char *path, const char *folder);

/* Each of these is NULL when there is no such thing. */
const char *path_real(const char *path);
const char *path_link(const char *path);
const char *working_folder(void);
const char *home_folder(void);
/* An XDG base directory: the variable's value, else `under_home` in the home directory. */
const char *xdg_folder(const char *variable_name, const char *under_home);

bool path_exists(const char *path);
bool is_folder(const char *path);
bool is_program(const char *path);
bool same_file(const char *a, const char *b);

/* The names in a directory, in version order, without . and .. */
Strings folder_names(const char *folder);
/* The paths that exist under `folder` and match `pattern`, whose parts may be globs. */
Strings path_expand(const char *folder, const char *pattern);

/* The directories of a PATH value, as a shell reads it: an empty entry is the working directory. */
Strings search_folders(const char *path_value);
/* The same for this process's PATH. */
Strings path_folders(void);
const char *find_program_in(Strings folders, const char *name);
/* As a shell finds it; a name with a slash is only checked. */
const char *find_program(const char *name);
