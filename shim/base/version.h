/* Release numbers such as 12.6. */
#pragma once

#include <stdbool.h>

enum { ANY_MINOR = -1 };

/* A major of 0 means no version. */
typedef struct {
    int major, minor;
} Version;

/* The version at the start of `text`, ignoring what follows it. NULL gives none. */
Version version_at(const char *text);
/* A CUDA release as people type it: 12, 12.6, 12.6.3, cu126, cuda-12.6. */
Version version_parse_cuda(const char *text);
const char *version_text(Version version);
int version_compare(Version a, Version b);
/* True when `version` is `wanted`, or any minor of a `wanted` that names none. */
bool version_fits(Version version, Version wanted);
