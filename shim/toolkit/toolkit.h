/* Learns the facts of a toolkit, from its files and from its nvcc. */
#pragma once

#include "shim/toolkit/facts.h"

/* The release of the CUDA headers in a directory; none when it has none. */
Version headers_version(const char *include);

/* Looks at its files and runs nothing. */
Toolkit *toolkit_inspect(const char *nvcc);
/* Adds the facts, from the cache or by asking. False, with `defect` set, when it cannot compile. */
bool toolkit_ask(Toolkit *toolkit);
/* Both steps. Check `defect`. */
Toolkit *toolkit_open(const char *nvcc);

bool toolkit_supports(const Toolkit *toolkit, Arch arch);
/* "12.6 in /usr/local/cuda-12.6". */
const char *toolkit_title(const Toolkit *toolkit);

/* The environment for running a script named nvcc: it tells a shim behind it not to come back. */
#define VISITED_VARIABLE "_NVCC_SHIM_VISITED"
const char *visited_with(const char *script);
/* The changes to the environment for running its nvcc on nothing but the words given. */
Strings toolkit_probe_variables(const Toolkit *toolkit);
