/* The option grammar of g++ and clang++. */
#pragma once

#include "shim/arguments/flag.h"

/* Reads the flag that starts at `word`; `next` is the word after it, or NULL. */
Flag cxx_flag_read(const char *word, const char *next);
