/* Three ways that text becomes words. They differ in small ways that change a command's meaning. */
#pragma once

#include "shim/base/base.h"

/* How releases of nvcc differ from the newest, which is all false. */
typedef struct {
    bool brackets;    /* square brackets too group and vanish, and they nest */
    bool bare_quotes; /* in a variable, a backslash does not guard a quote */
} Dialect;

Dialect dialect_of(Version cuda);

/* As nvcc reads an options file: double quotes group and vanish, a backslash escapes. */
bool words_of_options_file(const char *text, Dialect dialect, Strings *words);
/* As nvcc reads NVCC_PREPEND_FLAGS: double quotes group and stay, and a newline is a letter. */
bool words_of_variable(const char *text, Dialect dialect, Strings *words);
/* As a shell reads a line, with no expansion; gcc reads an @file so too. */
bool words_of_setting(const char *text, Strings *words);

/* Each is false when a quote or bracket is left open. */
