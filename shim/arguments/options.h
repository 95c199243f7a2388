/* nvcc's option grammar: which word starts which option, and where its value stands. */
#pragma once

#include "shim/base/text.h"

typedef enum {
    OPTION_OTHER, /* known, but nothing here depends on which it is */
    OPTION_INPUT,
    OPTION_UNKNOWN,
    OPTION_OUTPUT,
    OPTION_DEFINE,
    OPTION_INCLUDE_PATH,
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
    OPTION_RUN,
    OPTION_KINDS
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

/* Reads the flag that starts at `word`; `next` is the word after it, or NULL. */
Flag flag_read(const char *word, const char *next);
/* Reads them all. */
typedef VECTOR(Flag) Flags;
Flags flags_read(Strings words);

/* The same flag, spelled the same way, with another value. */
Flag flag_with_value(Flag flag, const char *value);
void flag_append_words(Flag flag, Strings *words);
/* Its words with a space between them. */
const char *flag_text(Flag flag);
