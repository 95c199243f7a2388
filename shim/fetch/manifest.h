/* NVIDIA's index and manifests of redistributable archives. */
#pragma once

#include "shim/fetch/offer.h"
#include "shim/fetch/platform.h"

/* The manifest of the newest release in the index that fits `wanted`, or NULL. */
const char *manifest_name_in_index(const char *index, Version wanted);
/* The archives that hold the parts. Returns what is wrong with the manifest, or NULL. */
const char *manifest_read(const char *text, Version version, Parts parts, Platform platform,
                          Downloads *downloads);
