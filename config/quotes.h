/* Tells quotes, straight or curly, from apostrophes, and so finds where a value ends. */
#pragma once

#include "shim/base/base.h"

/* Where a comment starts, by one of `markers` after a space; the text's end when it has none. */
size_t comment_start(const char *text, const char *markers);
/* Without the quotes around it, if one pair holds all of it. */
const char *unquoted(const char *text);
/* For words_of_setting: quotes become straight, and apostrophes are kept from acting as quotes. */
const char *with_shell_quotes(const char *text);
