/* The two places that a toolkit can come from. Each first makes an offer, and then installs it. */
#pragma once

#include "shim/base/report.h"
#include "shim/base/version.h"

typedef struct {
    const char *name, *path, *sha256, *licence;
    long long size;
} Download;

typedef VECTOR(Download) Downloads;

typedef struct Offer {
    Version version;
    const char *from; /* "conda-forge", or the address of the archives */
    Downloads downloads;
    Strings packages; /* what conda is asked for */
    Problem *(*install)(const struct Offer *offer, const char *folder);
} Offer;

/* micromamba, mamba or conda; NULL when none is installed. */
const char *conda_program(void);
Problem *conda_offer_toolkit(Version version, bool minimal, Offer *offer);
Problem *conda_offer_gcc(int major, Offer *offer);

/* `base` is the address of the folder that holds the manifests; NULL for NVIDIA's own. */
Problem *nvidia_offer_toolkit(const char *base, Version version, bool minimal, Offer *offer);
