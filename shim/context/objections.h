/* The refusals of a selection: nothing fits, or what was selected would mix two toolkits. */
#pragma once

#include "shim/context/configured.h"
#include "shim/context/match.h"

/* "PyTorch 2.7.1 needs CUDA 12.6". */
const char *torch_needs(const Torch *torch);
/* `torch` is the one that has the wish, or NULL. */
Problem *none_matches(const char *need, Version version, const Torch *torch, Toolkits found);
/* `better` is the release that would serve it. */
Problem *against_torch(const Torch *torch, const Toolkit *toolkit, const char *reason,
                       const Settings *settings, Version better);
Problem *against_configured(Configured configured, const Toolkit *toolkit, const char *reason);
/* For a view whose toolkit is gone or has become another release; else NULL. */
Problem *view_outlived(const char *view, const Toolkit *toolkit);
/* Names both PyTorch installs of an isolated build in `problem`, or for NULL in a new one. */
Problem *isolated_from(const Torch *outer, const Torch *torch, Problem *problem);
/* Gives the problem the fix for a CMake or Meson directory. */
Problem *set_up_again(Problem *problem, Configured configured);
