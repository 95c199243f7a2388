/* Failures that can be known by their output. A compile's hint and `doctor FILE` share the table.
 */
#pragma once

#include "shim/base/text.h"

typedef struct {
    const char *sign, *second_sign; /* both must appear; the second may be NULL */
    const char *cause, *fix;
} Hint;

typedef VECTOR(const Hint *) Hints;

/* The surest first. */
Hints hints_for(const char *output);
/* Whether compiling the same source with other macros could end differently. */
bool is_source_error(const char *output);

#define NO_KERNEL_IMAGE "no kernel image is available"
