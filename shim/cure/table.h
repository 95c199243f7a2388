/* The failures that are known by their message. The retry, `doctor FILE` and the help read it. */
#pragma once

#include "shim/cure/declarations.h"
#include "shim/cure/diagnostic.h"

/* What may be true of a compile, as bits. */
typedef enum {
    IN_NVCC = 1,
    IN_CXX = 2,
    WITH_PYTORCH = 4,     /* its headers are on the include path */
    WITH_HALF_MACROS = 8, /* and they may be dropped */
    BELOW_PYTORCH_STANDARD = 16,
    NOTHING_ELSE_LEFT = 32, /* to try */
} Circumstance;

typedef enum {
    ADVICE,
    ADVICE_TO_RUN, /* `nvcc-shim run` prevents it; the fix is for a build that had the shim */
    RAISE_STANDARD,
    FORCE_DECLARING_HEADER,
    FORCE_HEADER,     /* `value` */
    FORCE_OWN_HEADER, /* `value`, under the shim's cures directory */
    ADD_OWN_FOLDER,   /* likewise, or the one below it that has the header */
    ADD_BUILD_FOLDER, /* `value`, under an include directory of the build or of PyTorch's wheels */
    ANCHOR_FOLDERS,   /* relative ones, at the directory of setup.py */
    DEFINE,           /* `value` */
    RENAME,           /* `value` is OLD=NEW, for the start of the name */
    SKIP_HEADER,      /* the one with the error, by defining its guard */
    DROP_OPTION,
    DROP_LIBRARY,
    LINK_WHEEL_LIBRARY,
    DROP_HALF_CONVERSIONS, /* or, once they are gone, the other half macros */
    DROP_HALF_MACROS,
} Edit;

/*
 * A row matches a diagnostic by any of these:
 * - `lack`, with `subjects` (globs, with spaces between them) or `declarations`;
 * - `error`, a pattern for a compiler's error;
 * - `line`, a pattern for any line but a warning, once `after` has been seen, if that is set.
 * A pattern is alternatives between bars. Each matches whole words anywhere, and * is any text.
 */
typedef struct {
    const char *name;
    const char *message; /* an example, as people search for it */
    const char *cause, *fix;
    unsigned needs; /* Circumstances */
    Lack lack;
    const char *subjects;
    const Declarations *declarations;
    const char *error, *line, *after;
    Edit edit;
    const char *value;
    const char *in_source; /* the edit is made only if the file with the error holds this */
} Cure;

/*
 * Each list ends with a row that has no name. A diagnostic belongs to the first row that matches.
 */
extern const Cure cures[], advice[];

/* These stand in fixes, and give way to the build's own command where that is known. */
#define RUN_COMMAND "nvcc-shim run -- COMMAND"
#define FETCH_AND_RUN "nvcc-shim fetch && " RUN_COMMAND
#define RUN_AND_FETCH "nvcc-shim run --fetch -- COMMAND"

#define NO_KERNEL_IMAGE "no-kernel-image"
