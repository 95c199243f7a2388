/*
 * Objects that a build wrote past the shim, as a Makefile's own g++ does. Nothing tells them from
 * someone's prebuilt ones but their time, so they are listed as unseen, and never touched.
 */
#pragma once

#include "shim/build/record.h"
#include "shim/system/process.h"

/* Lists what appeared in each record's watch, which ends at `until` unless its build runs on. */
void unseen_collect(Records records, Time until);

/* The unseen objects that may depend on the decision, going by their source or their symbols. */
Strings unseen_suspects(const Record *record);

/* The name up to its first dot, which an object usually shares with its source. */
const char *stem_of(const char *path);
/* Of the C++ and CUDA sources under a directory. */
Set source_stems(const char *root);
/* The regular files under a directory. */
Strings files_under(const char *directory);
/* Of its last change; 0 for a file that is gone. */
Time file_time(const char *path);
/* When it was last written, unpacked or back-dated, whatever its date says. */
Time file_arrival(const char *path);
/* Whether setuptools, started in `root`, links its modules to such a path. */
bool is_module_path(const char *root, const char *path);
