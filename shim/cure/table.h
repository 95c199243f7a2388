/*
 * The failures that are known by their message, as read from cures/NAME/cure.ini. The retry,
 * `doctor FILE` and the help use them. docs/adding-a-cure.md explains each key.
 */
#pragma once

#include "shim/cure/diagnostic.h"

/* What may be true of a compile, as bits. */
typedef enum {
    IN_NVCC = 1,
    IN_CXX = 2,
    WITH_PYTORCH = 4,     /* its headers are on the include path */
    WITH_HALF_MACROS = 8, /* and they may be dropped */
    BELOW_PYTORCH_STANDARD = 16,
    NOTHING_ELSE_LEFT = 32,     /* to try */
    WITH_STANDARD_HEADERS = 64, /* the source includes no others */
} Circumstance;

typedef enum {
    ADVICE,
    ADVICE_TO_RUN, /* `nvcc-shim run` prevents it; the fix is for a build that had the shim */
    RAISE_STANDARD,
    FORCE_HEADER,
    ADD_OWN_DIRECTORY,
    ADD_DIRECTORY,
    ANCHOR_DIRECTORIES,
    ADD_FLAG,
    RENAME,
    SKIP_HEADER,
    DROP_OPTION,
    DROP_LIBRARY,
    LINK_WHEEL_LIBRARY,
    DROP_HALF_CONVERSIONS,
    DROP_HALF_MACROS,
} Edit;

typedef struct {
    const char *glob;
    const char *literal; /* a part of every text that matches, which is quicker to look for */
} Pattern;
typedef VECTOR(Pattern) Patterns;

typedef struct {
    const char *header, *globs;
    bool needs_namespace; /* the bare name could be a misspelt variable */
} Declaration;

typedef struct {
    const char *name, *message, *cause, *fix;
    unsigned needs; /* Circumstances */
    int rank;
    const char *missing[LACKS]; /* globs, with spaces between them */
    VECTOR(Declaration) declarations;
    Strings namespaces, in_source;
    Patterns errors, lines, after;
    Edit edit;
    const char *value;
} Cure;
typedef VECTOR(Cure) Cures;

/* Those with an edit come first. A diagnostic belongs to the first that matches. */
Cures cures_read(void);

static inline bool is_advice(const Cure *cure)
{
    return cure->edit <= ADVICE_TO_RUN;
}

/* These stand in fixes, and give way to the build's own command where that is known. */
#define RUN_COMMAND "nvcc-shim run -- COMMAND"
#define FETCH_AND_RUN "nvcc-shim fetch && " RUN_COMMAND
#define RUN_AND_FETCH "nvcc-shim run --fetch -- COMMAND"
