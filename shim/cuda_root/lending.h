/* The libraries in PyTorch's own wheels, which a view borrows where its toolkit lacks them. */
#pragma once

#include "shim/toolkit/toolkit.h"

/* The paths in the wheels' `folder`, "include" or "lib", whose library is not among `own`. */
Strings lent_entries(const char *site, const Toolkit *toolkit, const char *folder, Strings own);
