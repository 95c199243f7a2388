/* The variables that point a whole build at one toolkit. `run`, `env` and the hook all set these.
 */
#pragma once

#include "shim/context/select.h"

typedef struct {
    Strings variables; /* NAME=value */
    Problem *bad_arch_list;
} Environment;

/* Applying the result and asking again gives the same values. `torch` may be NULL. */
Problem *environment_for(const Settings *settings, const Torch *torch, const Toolkit *toolkit,
                         Environment *environment);

/* Variables by which some build system finds a toolkit's root, and nvcc itself. */
#define ROOT_VARIABLES "CUDA_HOME CUDA_PATH"
#define OTHER_ROOT_VARIABLES                                                                       \
    "CUDA_ROOT CUDA_BIN_PATH CUDAToolkit_ROOT CUDA_TOOLKIT_ROOT CUDA_TOOLKIT_ROOT_DIR"
#define OTHER_NVCC_VARIABLES "NVCC PYTORCH_NVCC CUDA_NVCC_EXECUTABLE"
