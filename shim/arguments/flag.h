/* One option with its value, in the grammar of either driver. */
#pragma once

#include "shim/base/base.h"

/* The compiler that a call stands in for. */
typedef enum { DRIVER_NVCC, DRIVER_CXX } Driver;

typedef enum {
    OPTION_OTHER, /* known, but nothing here depends on which it is */
    OPTION_INPUT,
    OPTION_UNKNOWN,
    OPTION_OUTPUT,
    OPTION_DEFINE,
    OPTION_INCLUDE_PATH,
    OPTION_LIBRARY_PATH,
    OPTION_PRE_INCLUDE,
    OPTION_STANDARD,
    OPTION_LANGUAGE,
    OPTION_HOST_COMPILER,
    OPTION_ANY_HOST_COMPILER,
    OPTION_HOST_FLAGS,
    OPTION_PTXAS_FLAGS,
    OPTION_THREADS,
    OPTION_ARCH,
    OPTION_CODE,
    OPTION_GENCODE,
    OPTION_FILE,
    OPTION_QUERY, /* nvcc answers and compiles nothing */
    OPTION_VERSION,
    OPTION_TRACE, /* nvcc prints its steps */
    OPTION_COMPILE,
    OPTION_PREPROCESS,
    OPTION_PTX,
    OPTION_CUBIN,
    OPTION_RUN
} OptionKind;

typedef struct {
    const char *long_name, *short_name;
    OptionKind kind;
    bool has_value;
    bool harmless; /* names no program and no output */
} Option;

/* One option with its value, or one input file. */
typedef struct {
    const Option *option;
    const char *word;  /* the first word, as given */
    const char *value; /* NULL for a plain flag, and for an option whose value is missing */
    bool separate;     /* the value is a word of its own */
} Flag;

typedef VECTOR(Flag) Flags;

/* The same flag, spelled the same way, with another value. */
Flag flag_with_value(Flag flag, const char *value);
void flag_append_words(Flag flag, Strings *words);
/* For a message: its words with a space between them, and no secret. */
const char *flag_text(Flag flag);
