/* One model for every spelling of GPU targets. Rules edit it; only changed flags are rewritten. */
#pragma once

#include "shim/arguments/command.h"
#include "shim/system/arch.h"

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
