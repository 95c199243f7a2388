/* Host compilers: what one is, whether a toolkit accepts it, and which installed one would do. */
#pragma once

#include "shim/base/report.h"
#include "shim/toolkit/toolkit.h"

/* Where `nvcc-shim fetch` publishes host compilers, within the state folder. */
#define FETCHED_COMPILERS "compilers"

typedef struct {
    const char *program;
    const char *family;  /* "gcc", "clang", "other", or "none" when it cannot compile C++ */
    const char *machine; /* the processor it builds for; may be empty */
    Version version;
    Version glibc; /* whose headers it reads */
} Compiler;

/* Finds `name` as nvcc does: a program, or a folder that holds gcc. NULL when there is none. */
Compiler *compiler_named(const char *name);
/* The one that nvcc uses when told of none. Run through a view, it sees less of its own folder. */
Compiler *compiler_default(const Toolkit *toolkit, bool through_view);
/* Why the toolkit cannot use it, or NULL. */
const char *compiler_objection(const Compiler *compiler, const Toolkit *toolkit);
bool compiler_works(const Compiler *compiler);
/* The best installed one that builds for the same processor as `like`, which may be NULL. */
Compiler *compiler_suited(const Toolkit *toolkit, const Compiler *like);
/* Its drivers for C and for C++. Where one is not installed, the program itself stands in. */
const char *compiler_c_driver(const Compiler *compiler);
const char *compiler_cxx_driver(const Compiler *compiler);
const char *compiler_title(const Compiler *compiler);

/* The gcc release to install for a toolkit, and how. */
int compiler_wanted_gcc(const Toolkit *toolkit);
const char *compiler_install_hint(const Toolkit *toolkit);

/* From the output of `-dM -E`. */
Compiler compiler_parse(const char *macros);
