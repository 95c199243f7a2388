/* The shim's own files in a view: nvcc, the C++ drivers and the cures' headers. */
#pragma once

#include "shim/base/report.h"

/* Puts them there, and keeps them as new as the installed ones. */
Problem *programs_place(const char *view);

/* What a C++ driver stands in front of. */
typedef struct {
    const char *compiler; /* NULL when the program is no driver */
    const char *launcher; /* the user's own, or NULL */
} RealCompiler;

/* Makes a driver that bears the compiler's name, since build systems judge by that. */
Problem *cxx_driver_place(const char *view, RealCompiler real, const char **driver);
RealCompiler cxx_driver_real_compiler(const char *program);
