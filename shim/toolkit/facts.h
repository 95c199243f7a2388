/* What is known of one CUDA toolkit: where its parts lie, and what it can do. */
#pragma once

#include "shim/system/arch.h"

#define RUNTIME_HEADER "cuda_runtime_api.h"

/* Paths are relative to the toolkit's root. */
typedef struct {
    const char *include, *libraries, *nvvm;
    bool in_system_folders; /* CUDA's files lie among all others */
} Layout;

typedef struct {
    const char *nvcc; /* the compiler itself: no link and no wrapper */
    const char *root;
    const char *include;
    const Layout *layout;
    const char *defect; /* why it cannot compile, or NULL */
    bool is_mixed;      /* that defect is parts of two releases */
    Version version;    /* that of its headers */

    /* Known once it is asked. */
    bool is_script;
    const char *stamp; /* changes when its files do */
    Archs targets;
    int newest_gcc, newest_clang; /* 0 when it states no limit */
} Toolkit;
