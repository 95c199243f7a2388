/* Host compilers: which one a name stands for, and what it is. */
#pragma once

#include "shim/base/report.h"
#include "shim/toolkit/toolkit.h"

typedef struct {
    const char *program;
    const char *family;  /* "gcc", "clang", "other", or "none" when it cannot compile C++ */
    const char *machine; /* the processor it builds for; may be empty */
    Version version;
    Version glibc; /* whose headers it reads */
} Compiler;

/* Asks the program what it is; the answer is cached. */
Compiler *compiler_at(const char *program);
/* Finds `name` as nvcc does: a program, or a folder that holds gcc. NULL when there is none. */
Compiler *compiler_named(const char *name);
/* The one that nvcc uses when told of none. Run through a view, it sees less of its own folder. */
Compiler *compiler_default(const Toolkit *toolkit, bool through_view);
bool compiler_works(const Compiler *compiler);
/* Its drivers for C and for C++. Where one is not installed, the program itself stands in. */
const char *compiler_c_driver(const Compiler *compiler);
const char *compiler_cxx_driver(const Compiler *compiler);
const char *compiler_title(const Compiler *compiler);

/* From the output of `-dM -E`. */
Compiler compiler_parse(const char *macros);
