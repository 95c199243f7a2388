/* Whatever only makes a compile faster. */
#pragma once

#include "shim/arguments/arguments.h"

/*
 * lean.c. headers = lean. PyTorch's big headers are lists of #include lines. A source gets copies
 * of those lists without the parts that it does not name; but for one type, the rest is PyTorch's
 * own text.
 */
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

/* scan.c. Reads C++ text without preprocessing it, so every branch of an #if counts. */
typedef enum {
    FOUND_NAME,            /* an identifier outside comments and strings */
    FOUND_DEFINITION,      /* the name after #define */
    FOUND_INCLUDE,         /* what stands between < and > */
    FOUND_QUOTED_INCLUDE,  /* or between quotes */
    FOUND_COMPUTED_INCLUDE /* a macro names the file */
} FindingKind;

typedef struct {
    FindingKind kind;
    const char *start; /* in the scanned text */
    size_t size;
    const char *scope; /* for `scope::name`, else NULL; it ends where its identifier does */
} Finding;

/* Moves past the next thing, or is false at the end. `found` holds the one before, or zeros. */
bool scan_next(const char **cursor, Finding *found);
size_t identifier_size(const char *text);
