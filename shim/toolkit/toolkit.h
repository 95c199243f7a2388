/* One CUDA toolkit: where its parts lie, and what it can do. */
#pragma once

#include "shim/system/arch.h"

#define RUNTIME_HEADER "cuda_runtime_api.h"

/* Paths are relative to the toolkit's root. */
typedef struct {
    const char *nvcc, *include, *libraries, *nvvm;
    bool in_system_folders; /* CUDA's files lie among all others */
} Layout;

typedef struct {
    const char *nvcc; /* the compiler itself: no link and no wrapper */
    const char *root;
    const char *include;
    const Layout *layout;
    const char *defect; /* why it cannot compile, or NULL */
    bool is_mixed;      /* that defect is parts of two releases */
    Version version;    /* its headers' until it is asked, and then its own */

    /* Known once it is asked. */
    bool asked, is_script;
    const char *stamp; /* changes when its files do */
    Archs targets;
    int newest_gcc, newest_clang; /* 0 when it states no limit */
} Toolkit;

/* The release of the CUDA headers in a folder; none when it has none. */
Version headers_version(const char *include);

/* Looks at its files and runs nothing. */
Toolkit *toolkit_inspect(const char *nvcc);
/* Adds the facts, from the cache or by asking. False, with `defect` set, when it cannot compile. */
bool toolkit_ask(Toolkit *toolkit);
/* Both steps, by the fewest system calls. Check `defect`. */
Toolkit *toolkit_open(const char *nvcc);

bool toolkit_supports(const Toolkit *toolkit, Arch arch);
/* "12.6 in /usr/local/cuda-12.6". */
const char *toolkit_title(const Toolkit *toolkit);

/* The environment for running a script named nvcc: it tells a shim behind it not to come back. */
#define VISITED_VARIABLE "_NVCC_SHIM_VISITED"
const char *visited_with(const char *script);
/* The changes to the environment for running its nvcc on nothing but the words given. */
Strings toolkit_probe_variables(const Toolkit *toolkit);
