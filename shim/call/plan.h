/* Everything decided about one call. `nvcc` launches it and `nvcc-shim explain` prints it. */
#pragma once

#include "shim/context/select.h"

typedef struct {
    const char *door, *view; /* the root that the call came through, or must go through */
    Settings settings;
    Command command;
    const Torch *torch;
    Selection selection;
    const char *launcher;
    bool may_retry; /* without the half-precision macros */
} Plan;

/* The stages, in order. `root` is the folder above the bin/nvcc that was called. */
Problem *plan_read(Plan *plan, const char *root, Strings arguments);
Problem *plan_select(Plan *plan);
Problem *plan_rewrite(Plan *plan);
