/* The one policy: which host compilers suit a toolkit, a C++ standard and this libc. */
#pragma once

#include "shim/host/compiler.h"

/* Where `nvcc-shim fetch` publishes host compilers, within the state directory. */
#define FETCHED_COMPILERS "compilers"

typedef struct {
    const Toolkit *toolkit;
    int standard; /* such as 17; 0 for the compiler's default */
    int library;  /* N of the libstdc++.so.6.0.N that will load the result; 0 when unknown */
} Needs;

/* Why it does not suit, or NULL. The problem has an id and no fix. */
Problem *compiler_objection(const Compiler *compiler, Needs needs);
/* The C++ compilers that are installed. */
Strings compiler_drivers(const Toolkit *toolkit);
/* The best installed one that builds for the same processor as `like`, which may be NULL. */
Compiler *compiler_suited(Needs needs, const Compiler *like);
/* The gcc release to install. */
int compiler_wanted_gcc(Needs needs);
