/* The rewrite rules. They edit a Command and record why; they touch no file and no environment. */
#pragma once

#include "config/settings.h"
#include "shim/arguments/command.h"
#include "shim/toolkit/toolkit.h"

typedef struct {
    const Toolkit *toolkit;
    const Settings *settings;
    Archs gpus;           /* that the result must run on */
    Archs only;           /* from `arch`; none to build what was asked */
    Version driver_reads; /* the newest PTX that those GPUs' driver reads; none when unknown */
} TargetFacts;

/* For nvcc `remove`, `add`, `threads` and `half_macros = drop`; for c++ `cxx_remove`, `cxx_add`. */
void rewrite_flags(Command *command, const Settings *settings);
/* Lowers --threads to this number. */
void rewrite_threads(Command *command, const char *cap_text, const char *reason);

/* Whether rewrite_targets could change or say anything; if not, the GPUs need not be looked for. */
bool targets_need_work(const Command *command, const Toolkit *toolkit, const Settings *settings);
/* `arch`, `min_arch` and the repair of targets that the toolkit lacks. */
Problem *rewrite_targets(Command *command, const TargetFacts *facts);

/* Gives these targets to a command that names none. False when it names some. */
bool rewrite_missing_targets(Command *command, Archs targets, const char *reason);

/* Leaves exactly one -ccbin, which names `program`. */
void rewrite_host_compiler(Command *command, const char *program, const char *reason);

typedef enum { HALF_CONVERSIONS, HALF_ALL } HalfMacros;
bool has_half_macros(const Command *command);
/* False when the command has none of them. */
bool drop_half_macros(Command *command, HalfMacros which, const char *reason);
