/* Undoes what editors and word processors do to plain text. */
#pragma once

#include "shim/base/base.h"

/* UTF-16 becomes UTF-8; other text is returned as it is. NULL for what is not text. */
const char *as_utf8(const char *bytes, size_t size);
/* Without a byte order mark, and with ordinary spaces. */
const char *plain_spaces(const char *text);
/* The same, and with straight quotes. */
const char *plain_punctuation(const char *text);
/* The line at the cursor, which moves past its LF, CRLF or CR. NULL at the end. */
const char *take_line(const char **cursor);
