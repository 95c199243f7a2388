/* The host compiler of a context: the `host_compiler` setting, and then the policy. */
#pragma once

#include "shim/context/context.h"
#include "shim/host/policy.h"

typedef struct {
    const Compiler *compiler; /* NULL when the one that was asked for stays */
    const char *reason;
} Replacement;

/*
 * `current`, which may be NULL, is the one that would run, and `command` the nvcc flags that go
 * with it. When it does not suit and no other does, a warning is noted. Only a bad setting is a
 * problem.
 */
Problem *context_host_compiler(const Context *context, const Compiler *current,
                               const Command *command, Needs needs, Replacement *replacement);
/* The compiler that nvcc would take for this command; `*name` is how it is asked for, or NULL. */
const Compiler *context_nvcc_compiler(const Context *context, const Command *command,
                                      const char **name);
/* A compile with just the flags that every one gets here, from nvcc's two variables and `add`. */
const Command *context_standing_flags(const Context *context);
/* What a whole build in this context needs of its compilers. */
Needs context_build_needs(const Context *context);
