/* Finds the failures in a build's log, which streams by in small memory. */
#pragma once

#include "shim/base/base.h"

typedef VECTOR(const Problem *) Problems;

/* In the log's order, from its first real error on. A failure to read shows in ferror(log). */
Problems examine_log(FILE *log);
