/* Reads C++ text without preprocessing it, so every branch of an #if counts. */
#pragma once

#include "shim/base/base.h"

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
