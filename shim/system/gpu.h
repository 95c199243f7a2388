/* This machine's GPUs and driver, asked of nvidia-smi once for each boot. */
#pragma once

#include "shim/system/arch.h"

typedef struct {
    const char *uuid, *name;
    Arch arch; /* none when the driver is too old to tell */
} Gpu;

typedef VECTOR(Gpu) Gpus;

typedef struct {
    Gpus gpus;
    const char *driver;  /* NULL when there is none */
    Version newest_cuda; /* the newest release whose PTX the driver reads */
} Machine;

/* The GPUs that CUDA_VISIBLE_DEVICES leaves. The toolkit in `root`, if any, settles their order. */
Machine machine_detect(const char *root);
/* Asks whatever is remembered, and remembers the new answer. */
Machine machine_detect_afresh(const char *root);
Archs machine_archs(const Machine *machine);
/* True when a GPU may be there though nvidia-smi shows none, as on a Jetson. */
bool machine_may_hide_gpu(void);

/* Reads the lines of `nvidia-smi --query-gpu`, and its banner. */
Machine machine_parse(const char *rows, const char *banner);
/* Applies a CUDA_VISIBLE_DEVICES value. */
Gpus gpus_visible(Gpus all, const char *list);
