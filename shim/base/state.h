/* The state directory, NVCC_SHIM_HOME, and the cache of answers in it. */
#pragma once

#include "shim/base/report.h"

/* NULL when neither NVCC_SHIM_HOME nor a home directory is set. */
const char *state_path(const char *name);
/* For a failed write of `what` to the state directory; reads errno. */
Problem *state_problem(const char *what);

/* A record's fields, or none when it is missing or damaged. The cache is never a reason to fail. */
Strings cache_load(const char *name);
void cache_store(const char *name, Strings fields);
/* The checked form of a record, apart so that it can be fuzzed. */
Strings cache_decode(const char *bytes, size_t size);
Text cache_encode(Strings fields);
