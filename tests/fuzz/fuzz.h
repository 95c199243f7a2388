/* A fuzz target defines `fuzz`, which gets the input with a NUL after it. */
#pragma once

#include "shim/base/text.h"

#include <assert.h>
#include <stdint.h>

void fuzz(const char *text, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
