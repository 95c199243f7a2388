/* The shim's own files in a view: nvcc, the C++ drivers and the cures' headers. */
#pragma once

#include "shim/base/base.h"

/* The directory of the installed programs, of which this one may be a copy; NULL if damaged. */
const char *programs_home(void);
bool programs_are_current(const char *view);
/* Puts them there, and keeps them as new as the installed ones. */
Problem *programs_place(const char *view);
/* The same for a view that holds this install's programs already, or those of none. */
void programs_refresh(const char *view);

/* What a C++ driver stands in front of. */
typedef struct {
    const char *compiler; /* NULL when the program is no driver */
    const char *launcher; /* the user's own, or NULL */
} RealCompiler;

/* Makes a driver with a compiler's `name`, since build systems judge by that. */
Problem *cxx_driver_place(const char *view, RealCompiler real, const char *name,
                          const char **driver);
RealCompiler cxx_driver_real_compiler(const char *program);
