/* Keeps users' text as text in terminals, logs and shell code. */
#pragma once

#include "shim/base/text.h"

/* Control characters become escapes such as \n and \033. UTF-8 letters stay. */
const char *printable(const char *text);

/* One word for a POSIX shell, whatever it holds. */
const char *shell_word(const char *word);
const char *fish_word(const char *word);

/* A command to show and paste: as shell_word, but control characters use $'…'. */
const char *shell_line(Strings words);
