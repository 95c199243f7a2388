/* GPU architectures: how they are spelled, which exist, and which CUDA releases build for them. */
#pragma once

#include "shim/base/base.h"

typedef struct {
    int number;  /* 86 for 8.6; 0 for none */
    char suffix; /* 'a', 'f' or 0 */
    bool ptx;    /* written with +PTX, in a list */
} Arch;

typedef VECTOR(Arch) Archs;

/* Exactly what follows sm_ or compute_, such as "90a". */
Arch arch_parse(const char *text);
const char *arch_name(const char *prefix, Arch arch);
/* "9.0a+PTX", as PyTorch writes it. */
const char *arch_dotted(Arch arch);
bool arch_same(Arch a, Arch b);
int arch_major(int number);

/* A list as people type it: "8.6 9.0+PTX", "sm_86,sm_90a". Returns the item at fault, or NULL. */
const char *archs_parse(const char *text, Archs *archs);
const char *archs_text(Archs archs, const char *separator);
bool archs_have(Archs archs, Arch arch);

typedef struct {
    int number;
    Version first, last; /* the CUDA releases that build for it; no `last` while all newer do */
    bool embedded;       /* its machine code runs on no other GPU */
    int other_name;
} GpuModel;

/* NULL when the shim knows no such GPU. */
const GpuModel *gpu_model(int number);
/* Whether the GPU is known and can have that suffix. */
bool arch_is_real(Arch arch);
bool arch_is_embedded(int number);
/* The targets of a release that cannot be asked. */
Archs archs_of_release(Version release);
/* The release nearest to `near` that builds for a real `arch`. */
Version release_for_arch(Arch arch, Version near);
