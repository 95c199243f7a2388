/* Keeps users' text as text in terminals, logs and shell code. */
#pragma once

#include "shim/base/text.h"

bool has_control(const char *text);
/* Every message passes here. It masks secrets, and escapes control characters: \n, \033. */
const char *printable(const char *text);

/* One word for a POSIX shell, whatever it holds. */
const char *shell_word(const char *word);
const char *fish_word(const char *word);

/* A command to show, never to run: secrets are masked, and control characters use $'…'. */
const char *shell_line(Strings words);
