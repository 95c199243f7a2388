/* Whether a toolkit accepts a host compiler, and which one would do. */
#pragma once

#include "shim/host/compiler.h"

/* Where `nvcc-shim fetch` publishes host compilers, within the state folder. */
#define FETCHED_COMPILERS "compilers"

/* Why the toolkit cannot use it, or NULL. */
const char *compiler_objection(const Compiler *compiler, const Toolkit *toolkit);
/* The best installed one that builds for the same processor as `like`, which may be NULL. */
Compiler *compiler_suited(const Toolkit *toolkit, const Compiler *like);

/* The gcc release to install for a toolkit, and how. */
int compiler_wanted_gcc(const Toolkit *toolkit);
const char *compiler_install_hint(const Toolkit *toolkit);
