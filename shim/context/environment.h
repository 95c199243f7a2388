/* The variables by which `run`, `env` and the hook point a whole build at one toolkit. */
#pragma once

#include "shim/context/context.h"

typedef struct {
    const char *view;
    Strings overridden; /* NAME=value, for each that named another toolkit */
    Problem *bad_arch_list;
} Environment;

/* Sets them in this process, through variables.h. Doing it again gives the same values. */
Problem *environment_apply(const Context *context, Environment *environment);
/* What a variable of that name becomes when it is pointed at the view; NULL for any other name. */
const char *environment_repoint(const Context *context, Environment *environment, const char *name,
                                const char *value);
/* The root or the nvcc that such a variable names, or NULL. */
const char *environment_toolkit_in(const char *name, const char *value);
/* Which toolkit was chosen, why, and what was overridden, in a line. */
const char *environment_text(const Context *context, const Environment *environment);

/* Variables by which some build system finds a toolkit's root, and nvcc itself. */
#define ROOT_VARIABLES "CUDA_HOME CUDA_PATH"
#define OTHER_ROOT_VARIABLES                                                                       \
    "CUDA_ROOT CUDA_BIN_PATH CUDAToolkit_ROOT CUDA_TOOLKIT_ROOT CUDA_TOOLKIT_ROOT_DIR"
#define OTHER_NVCC_VARIABLES "NVCC PYTORCH_NVCC CUDA_NVCC_EXECUTABLE CMAKE_CUDA_COMPILER"
