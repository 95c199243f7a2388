/* CXX and CC for a whole build: the shim's C++ driver, in front of a compiler that suits. */
#pragma once

#include "shim/context/context.h"

/* Holds CC when that is set only for setuptools' sake, so nvcc must not take it for its -ccbin. */
#define IDLE_CC_VARIABLE "_NVCC_SHIM_IDLE_CC"

/* Sets them in this process, through variables.h. */
Problem *compilers_apply(const Context *context, const char *view);
/* Such as "gcc 12", for the compiler that the variable names; for a wrapper, its name. */
const char *compilers_release(const char *variable_name, const char *usual);
