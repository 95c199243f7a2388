/* Finding the PyTorch that builds, and its facts. */
#pragma once

#include "config/config.h"
#include "shim/toolkit/toolkits.h"

/* torch.c. Finds PyTorch installs and reads their CUDA version, without starting Python. */
typedef enum {
    TORCH_NEARBY,   /* merely installed here: a preference */
    TORCH_BUILDING, /* installed for the Python that is building */
    TORCH_LOADED,   /* and that Python has imported it */
    TORCH_INCLUDED  /* the command uses its headers */
} TorchRole;

typedef struct {
    const char *folder, *version;
    Version cuda; /* none for a CPU or ROCm build */
    bool is_rocm;
    TorchRole role;
    const char *found_by;
} Torch;

typedef VECTOR(Torch *) Torches;

/* Each is NULL when there is none. */
Torch *torch_at(const char *folder, TorchRole role, const char *found_by);
Torch *torch_of_python(const char *program, TorchRole role);
/* By the command's headers, then the Pythons above, then the active environment. */
Torch *torch_of_build(const Command *command);

/* Every install that a Python can see, the one it would import first. */
Torches torches_of_python(const char *program);
/* The Python of this shell: the wheel's own, VIRTUAL_ENV's, CONDA_PREFIX's, or the one on PATH. */
const char *environment_python(void);

/* From the text of torch/version.py. */
Torch torch_parse(const char *text);
const char *torch_site(const Torch *torch);
bool torch_has_headers(const Torch *torch);
/* The architectures that its cpp_extension.py accepts, as it spells them; none when unknown. */
Strings torch_known_archs(const Torch *torch);
/* Whether it is one of those. An unknown list, or no PyTorch at all, takes any. */
bool torch_knows(const Torch *torch, Arch arch);
/* The targets that PyTorch itself was built for, as nvcc flags; none when unknown. */
Strings torch_own_flags(const Torch *torch);
/* Whether its builds put ccache or sccache in front of nvcc unasked. */
bool torch_wraps_compilers(const Torch *torch);
/* The C++ standard that it builds extensions with, such as 17; 0 when unknown. */
int torch_standard(const Torch *torch);
/* The oldest "GCC" or "CLANG" that its builds refuse with that toolkit; 0 when it sets no limit. */
int torch_first_refused(const Torch *torch, const char *family, Version cuda);
/* What a name such as Ampere stands for in its lists of architectures; else NULL. */
const char *torch_named_archs(const Torch *torch, const char *name);
/* Whether its setuptools is so old that without ninja it compiles C++ with CC. */
bool torch_compiles_with_cc(const Torch *torch);

/* arch_list.c. TORCH_CUDA_ARCH_LIST, which PyTorch reads before any nvcc runs. */
#define ARCH_LIST_VARIABLE "TORCH_CUDA_ARCH_LIST"

/* `*repaired` is the list as PyTorch can read it. `torch` may be NULL. */
Problem *arch_list_repair(const char *typed, const Torch *torch, const char **repaired);
/* The targets that PyTorch takes from the variable; none when it is not set. */
Archs arch_list_asked(const Torch *torch);
/* For a machine with no GPU: a list that this PyTorch and this toolkit both know. */
const char *arch_list_supply(const Settings *settings, const Torch *torch, const Toolkit *toolkit);

/* installer.c. What a pip or uv command builds with, and for which environment. */
/* As installers compare the names of packages. */
const char *package_normal_name(const char *name);
/* The Python that a command installs into or runs, when it is pip, uv or Python itself. */
const char *installer_python(Strings words);
/* In an isolated build, the PyTorch of the environment that the result goes into; else NULL. */
Torch *installer_outer_torch(void);

/* python.c. Where a Python looks for packages, worked out from its files. */
/* The file whose presence in site-packages enables the import hook. */
#define HOOK_FILE "nvcc_shim.pth"

/* The Python at `path`, which is a program or an environment's directory; else NULL. */
const char *python_at(const char *path);
const char *python_of_process(const Process *process);
/* In import order. */
Strings python_package_folders(const char *program);
Strings python_process_package_folders(const Process *process);
/* The packages of the build environment that pip isolates a build in; none outside one. */
Strings python_pip_overlay(void);
/* The Python that runs `program`, which is a Python or a script such as pip; else NULL. */
const char *python_behind(const char *program);
