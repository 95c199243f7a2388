/* The pure rules that edit a command. */
#pragma once

#include "config/config.h"
#include "shim/toolkit/toolkits.h"

/* The rewrite rules. They edit a Command and record why; they touch no file and no environment. */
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

/*
 * targets.c. One model for every spelling of GPU targets. Rules edit it; only changed flags are
 * rewritten.
 */
typedef enum { CODE_MACHINE, CODE_PTX, CODE_LTO } CodeKind;

/* One image in the binary. */
typedef struct {
    CodeKind kind;
    Arch arch;
    Arch from; /* the virtual architecture that the source is compiled as */
    bool from_lto;
    bool made; /* by a rule, not by the build */
} Code;

typedef VECTOR(Code) Codes;

/* What one -gencode asks for, or one -arch with its -code flags. */
typedef struct {
    Argument *argument; /* NULL for one that a rule adds */
    Codes codes;
    bool shorthand;  /* -arch=sm_NN: machine code and PTX in one */
    bool native;     /* -arch=native, which nvcc settles itself */
    bool overridden; /* by a later -arch */
    Strings reasons; /* for its changes; none while it is as asked */
} Group;

typedef VECTOR(Group) Groups;

extern const char *const code_prefixes[];

/* False when a target is malformed, which is for nvcc to report. `all` stands for -arch=all. */
bool targets_read(const Command *command, Archs all, Groups *groups);
void targets_write(Command *command, Groups groups);

void group_set(Group *group, Codes codes, const char *reason);
/* The group that added codes go into when the build names no target. */
Group *groups_add(Groups *groups);
/* The codes that take effect, each once. */
Codes groups_codes(Groups groups);
bool groups_are_empty(Groups groups);
/* Among those that take effect; or NULL. */
Group *groups_first_changed(Groups groups);

/* Machine code for each, and PTX for those that ask for it. */
Codes codes_of(Archs archs);
Codes shorthand_codes(Arch arch);
const char *code_name(Code code);
bool codes_have(Codes codes, Code code);
bool code_is_specific(Code code);
bool code_runs_on(Code code, int gpu);
/* The newest code of that kind that the GPU can run, or NULL. */
const Code *codes_best_for(Codes codes, CodeKind kind, int gpu);
bool codes_serve(Codes codes, int gpu);

/* coverage.c. The rules must leave each GPU code that it can run. */
/* The codes that the binary would hold: nvcc's default when none is named. */
Codes codes_in_effect(Groups groups, const Toolkit *toolkit);
/*
 * Refuses when a rule took a GPU's code, and says so when the build never had any. `asked` is what
 * the build named, and `narrowed` what `arch` made of it. May add code that a driver needs.
 */
Problem *keep_gpus_served(Command *command, Groups *groups, Codes asked, Codes narrowed,
                          const TargetFacts *facts);
/* Gives the problem its fix: a toolkit that has `arch`. */
Problem *naming_a_toolkit_for(Problem *problem, Arch arch, const TargetFacts *facts);
/* Gives the problem its fix: a variable, which outranks every file. */
Problem *naming_a_setting(Problem *problem, KeyId key, const char *value);

/* narrow.c. The `arch` setting: keeps of the build's targets only what the chosen GPUs need. */
void narrow_targets(Command *command, Groups *groups, const TargetFacts *facts);
/* For a GPU that is newer than all of them. None where the file may be made for its GPUs alone. */
Codes codes_for_newer_gpu(const Command *command, Codes held, int gpu, const Toolkit *toolkit);

/* substitute.c. What stands in for one target that a toolkit lacks. */
/* False for what is no GPU, such as sm_122. */
bool target_exists(Arch arch, const Toolkit *toolkit);
/* What nvcc builds for when no target is named. */
Arch default_target(const Toolkit *toolkit);

/* The part of the code that the toolkit lacks, as its flag spells it; NULL when it lacks none. */
const char *code_lacking(Code code, const Toolkit *toolkit);
/* Turns the code into its stand-in. False when it has none and must be dropped. */
bool code_substitute(Code *code, const Toolkit *toolkit);

/* Of the toolkit's targets that can stand in for others; none when there is none. */
Arch lowest_target(const Toolkit *toolkit);
Arch highest_target_up_to(const Toolkit *toolkit, int number);
