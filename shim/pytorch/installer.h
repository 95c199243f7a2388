/* What a pip or uv command builds with, and for which environment. */
#pragma once

#include "shim/pytorch/torch.h"

/* The Python that a command installs into or runs, when it is pip, uv or Python itself. */
const char *installer_python(Strings words);
/* In an isolated build, the PyTorch of the environment that the result goes into; else NULL. */
Torch *installer_outer_torch(void);
