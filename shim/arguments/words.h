/* Three ways that text becomes words. They differ in small ways that change a command's meaning. */
#pragma once

#include "shim/base/text.h"

/* As nvcc reads an options file: double quotes group and vanish, a backslash escapes. */
bool words_of_options_file(const char *text, Strings *words);
/* As nvcc reads NVCC_PREPEND_FLAGS: double quotes group and stay, and a newline is a letter. */
bool words_of_variable(const char *text, Strings *words);
/* As a shell reads a line, with no expansion. */
bool words_of_setting(const char *text, Strings *words);

/* Each is false when a quote is left open. */
