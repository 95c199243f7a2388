/* What a source of toolkits is asked for, and what it answers. */
#pragma once

#include "shim/fetch/parts.h"

enum { MEGABYTE = 1000 * 1000 };

/* What is asked of the sources. */
typedef struct {
    Version version;
    Parts parts;
    const char *sources; /* their names, with commas; NULL for all */
    const char *mirror;  /* stands in for NVIDIA's server; may be NULL */
    const char *torch;   /* the building PyTorch's directory; may be NULL */
    bool agreed;         /* nobody is to be asked */
} Order;

typedef struct {
    const char *path, *sha256, *licence;
    long long size;
} Download;

typedef VECTOR(Download) Downloads;

typedef struct Offer {
    Version version;
    const char *from; /* a registry's name, or the address of the archives */
    Downloads downloads;
    bool keeps_stubs; /* of the libraries that conda leaves out */
    bool is_estimate; /* of the downloads' size */
    Strings client;   /* the start of the registry client's command */
    Strings packages; /* what that is asked for */
    Strings tried;    /* the names of the sources up to this one */
    Problem *(*install)(const struct Offer *offer, const char *folder);
} Offer;

/* Each returns why it has no offer, in a line; or NULL. */
const char *conda_offer(const Order *order, Offer *offer);
const char *pypi_offer(const Order *order, Offer *offer);
const char *nvidia_offer(const Order *order, Offer *offer);
/* The newest gcc up to the order's version. */
const char *conda_offer_gcc(const Order *order, Offer *offer);
