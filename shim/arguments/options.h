/* nvcc's option grammar: which word starts which option, and where its value stands. */
#pragma once

#include "shim/arguments/flag.h"

/* Reads the flag that starts at `word`; `next` is the word after it, or NULL. */
Flag flag_read_for(Driver driver, const char *word, const char *next);
Flags flags_read_for(Driver driver, Strings words);
/* The same for nvcc. */
Flags flags_read(Strings words);
