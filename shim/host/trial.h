/* Tries a host compiler with a toolkit on a small source, once for as long as their files last. */
#pragma once

#include "shim/host/compiler.h"

/* The first error; NULL when it compiles, or when the trial says nothing about the compiler. */
const char *trial_error(const Compiler *compiler, const Toolkit *toolkit, int standard);
