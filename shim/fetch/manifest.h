/* NVIDIA's index and manifests of redistributable archives. */
#pragma once

#include "shim/fetch/source.h"

/* The manifest of the newest release in the index that fits `wanted`, or NULL. */
const char *manifest_name_in_index(const char *index, Version wanted);
/* The archives for this machine. */
Problem *manifest_read(const char *text, bool minimal, Downloads *downloads);
