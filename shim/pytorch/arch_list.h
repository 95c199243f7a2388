/* TORCH_CUDA_ARCH_LIST, which PyTorch reads before any nvcc runs. */
#pragma once

#include "config/settings.h"
#include "shim/pytorch/torch.h"
#include "shim/toolkit/toolkit.h"

#define ARCH_LIST_VARIABLE "TORCH_CUDA_ARCH_LIST"

/* `*repaired` is the list as PyTorch can read it. `torch` may be NULL. */
Problem *arch_list_repair(const char *typed, const Torch *torch, const char **repaired);
/* The targets that PyTorch takes from the variable; none when it is not set. */
Archs arch_list_asked(const Torch *torch);
/* For a machine with no GPU: a list that this PyTorch and this toolkit both know. */
const char *arch_list_supply(const Settings *settings, const Torch *torch, const Toolkit *toolkit);
