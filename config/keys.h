/* The table of settings. The file reader, the variables, the trust rule and the help follow it. */
#pragma once

#include "shim/arguments/flag.h"

typedef enum {
    KEY_CUDA,
    KEY_MATCH,
    KEY_SEARCH,
    KEY_ARCH,
    KEY_MIN_ARCH,
    KEY_GENCODE,
    KEY_GPUS,
    KEY_HALF_MACROS,
    KEY_HOST_COMPILER,
    KEY_ADD,
    KEY_REMOVE,
    KEY_CXX_ADD,
    KEY_CXX_REMOVE,
    KEY_CURES,
    KEY_HEADERS,
    KEY_MEMORY,
    KEY_THREADS,
    KEY_LAUNCHER,
    KEY_FETCH,
    KEY_VERBOSE,
    KEY_LOG,
    KEY_DISABLE,
    KEY_COUNT
} KeyId;

/* What a value that is not one of the key's keywords can be. */
typedef enum {
    VALUE_NONE,
    VALUE_TOOLKIT,
    VALUE_FOLDERS,
    VALUE_ARCHS,
    VALUE_ARCH,
    VALUE_PROGRAM,
    VALUE_FLAGS,
    VALUE_GLOBS,
    VALUE_COUNT,
    VALUE_SIZE,
    VALUE_OUTPUT_FILE
} ValueKind;

typedef struct {
    const char *name;
    const char *keywords; /* with spaces between them; the first is the default */
    ValueKind kind;
    const char *summary;
    bool changes_code; /* so that outputs are rebuilt when its value changes */
    bool selects;      /* read before a toolkit is chosen, so it cannot stand under [cuda N] */
    const char *trusted_keyword; /* one that a file may use only after `nvcc-shim trust` */
    Driver driver;               /* whose flags it takes */
} Key;

extern const Key keys[KEY_COUNT];

/* NULL for an unknown name. Letter case and - for _ do not matter. */
const Key *key_named(const char *name);
const char *key_suggestion(const char *name);
const char *key_variable(const Key *key);
/* NULL for a key with no keywords. */
const char *key_default(const Key *key);
bool key_has_keyword(const Key *key, const char *word);
bool key_repeats(const Key *key);
/* What it takes, for a message or the help. */
const char *key_values(const Key *key);
