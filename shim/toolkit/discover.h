/* Finds toolkits, by looking at files alone. */
#pragma once

#include "shim/toolkit/toolkit.h"

typedef VECTOR(Toolkit *) Toolkits;

/* The link in a view that names the nvcc it stands for. */
#define VIEW_LINK ".nvcc"
/* Where `nvcc-shim fetch` publishes, within the state directory. */
#define FETCHED_FOLDER "toolkits"

/*
 * Every toolkit in `search`, where "default" stands for the usual places, and every fetched one.
 * `site_packages`, which may be NULL, is the Python environment of the build.
 */
Toolkits discover_toolkits(Strings search, const char *site_packages);

/* The real nvcc of a toolkit's directory, a view, or an nvcc of any kind; or NULL. */
const char *discover_nvcc_at(const char *path);

typedef struct {
    const char *program; /* what to run: the real nvcc, or a script in front of it */
    const char *nvcc;
} PathEntry;

typedef VECTOR(PathEntry) PathEntries;

/* The first `most` programs named nvcc on PATH that do not lead back to the shim. */
PathEntries discover_on_path(size_t most);
