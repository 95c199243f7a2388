/* The `memory` setting: how many compiles may run at once. */
#pragma once

#include "shim/context/context.h"

/* Holds how many of nvcc's --threads each job can afford. */
#define THREADS_VARIABLE "_NVCC_SHIM_THREADS"

/* Sets MAX_JOBS in this process, through variables.h, when ninja's own number would not fit. */
void jobs_apply(const Context *context);
