/* Hides passwords and tokens in what is printed or stored. Other text stays byte for byte. */
#pragma once

#include "shim/base/text.h"

#define MASK "****"

/* For a message or a line of shell code. Masking twice changes nothing more. */
const char *masked(const char *text);
/* For the words of a command, where a value may hold spaces or be the next word. */
Strings masked_words(Strings words);
