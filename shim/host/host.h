/* Host compilers, and the one policy of which suit. */
#pragma once

#include "shim/toolkit/toolkits.h"

/* compiler.c. Host compilers: which one a name stands for, and what it is. */
typedef struct {
    const char *program;
    const char *family;  /* "gcc", "clang", "other", or "none" when it cannot compile C++ */
    const char *machine; /* the processor it builds for; may be empty */
    Version version;
    Version glibc;     /* whose headers it reads */
    int library;       /* N of the libstdc++.so.6.0.N that it links with; 0 when unknown */
    const char *stamp; /* changes when its files do */
} Compiler;

/* In the directory of each of the shim's C++ drivers, this link names the compiler behind it. */
#define COMPILER_LINK ".compiler"
/* NULL when `program` is no such driver. */
const char *compiler_behind(const char *program);

/* Asks the program what it is; the answer is cached. */
Compiler *compiler_at(const char *program);
/* Finds `name` as nvcc does: a program, or a directory that holds gcc. NULL when there is none. */
Compiler *compiler_named(const char *name);
/* What nvcc uses when told of none. Through a view, it sees less of its own directory. */
Compiler *compiler_default(const Toolkit *toolkit, bool through_view);
bool compiler_works(const Compiler *compiler);
/* Its drivers for C and for C++. Where one is not installed, the program itself stands in. */
const char *compiler_c_driver(const Compiler *compiler);
const char *compiler_cxx_driver(const Compiler *compiler);
const char *compiler_title(const Compiler *compiler);

/* N for a file that is, or links to, libstdc++.so.6.0.N; else 0. */
int library_number(const char *path);
/* From the output of `-dM -E`. */
Compiler compiler_parse(const char *macros);

/* policy.c. The one policy: which host compilers suit a toolkit, a C++ standard and this libc. */
/* Where `nvcc-shim fetch` publishes host compilers, within the state directory. */
#define FETCHED_COMPILERS "compilers"

typedef struct {
    const Toolkit *toolkit;
    int standard; /* such as 17; 0 for the compiler's default */
    int library;  /* N of the libstdc++.so.6.0.N that will load the result; 0 when unknown */
    int first_refused_clang; /* by PyTorch, whose limit is lower than the toolkit's; else 0 */
} Needs;

/* Why it does not suit, or NULL. The problem has an id and no fix. */
Problem *compiler_objection(const Compiler *compiler, Needs needs);
/* The C++ compilers that are installed. */
Strings compiler_drivers(const Toolkit *toolkit);
/* The best installed one that builds for the same processor as `like`, which may be NULL. */
Compiler *compiler_suited(Needs needs, const Compiler *like);
/* The gcc release to install. */
int compiler_wanted_gcc(Needs needs);

/*
 * trial.c. Tries a host compiler with a toolkit on a small source, once for as long as their files
 * last.
 */
/* The first error; NULL when it compiles, or when the trial says nothing about the compiler. */
const char *trial_error(const Compiler *compiler, const Toolkit *toolkit, int standard);
