/* Where a Python looks for packages, worked out from its files. */
#pragma once

#include "shim/system/process.h"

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
