/* The state directory, NVCC_SHIM_HOME, and the cache of answers in it. */
#pragma once

#include "shim/base/report.h"

/* NULL when neither NVCC_SHIM_HOME nor a home directory is set. */
const char *state_path(const char *name);
/* For a failed write of `what` to the state directory; reads errno. */
Problem *state_problem(const char *what);

typedef enum { STATE_DISK, TEMPORARY_DISK } Disk;
/* After a program has failed with this output: NULL, unless that disk or its quota is full. */
Problem *disk_problem(const char *what, Disk disk, const char *output);

/* The answer that was stored with this stamp, or NULL. The cache is never a reason to fail. */
const char *cache_load(const char *name, const char *stamp);
void cache_store(const char *name, const char *stamp, const char *answer);
/* The checked form of a record, apart so that it can be fuzzed. */
Strings cache_decode(const char *bytes, size_t size);
Text cache_encode(Strings fields);
