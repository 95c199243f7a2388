/* Where this program is, and how to know another copy of the shim. */
#pragma once

#include "shim/base/text.h"

/* The absolute path that this program was started by, links and all. Needs no /proc. */
const char *invoked_path(void);
/* The shim's `nvcc` or `nvcc-shim` that belongs with this program, or NULL. */
const char *own_program(const char *name);
/* `nvcc-shim` as its user must type it. */
const char *own_command(void);
/* Shell code that works when it is pasted, also where `nvcc-shim` is not on PATH. */
const char *with_own_command(const char *code);
/* The directory of the headers that cures supply, or NULL. */
const char *own_cures(void);

typedef enum { PROGRAM_BINARY, PROGRAM_SCRIPT, PROGRAM_SHIM } ProgramKind;
ProgramKind program_kind(const char *path);

/* True for ccache or sccache, and for a link to one under a compiler's name. */
bool is_compiler_cache(const char *path);
/* The first program of that name on PATH that is no such link; or NULL. */
const char *find_past_caches(const char *name);
