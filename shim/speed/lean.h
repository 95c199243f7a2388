/*
 * headers = lean. PyTorch's big headers are lists of #include lines. A source gets copies of those
 * lists without the parts that it does not name; but for one type, the rest is PyTorch's own text.
 */
#pragma once

#include "shim/arguments/command.h"

/* The second directory that builds search, within PyTorch's include directory. */
#define PYTORCH_API "torch/csrc/api/include"

typedef struct {
    const char *name; /* within PyTorch's include directory */
    const char *text;
} LeanHeader;

typedef struct {
    VECTOR(LeanHeader) headers; /* none when the source must have the whole */
    const char *why_whole;      /* NULL too when it includes none of those headers */
} Lean;

/* For a command whose one input is a CUDA source. It reads files, and runs nothing. */
Lean lean_headers(const Command *command);
