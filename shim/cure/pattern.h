/* The table's two kinds of pattern. Neither allocates, since they run on each line of a log. */
#pragma once

#include "shim/base/text.h"

/* `globs` has spaces between them. NULL matches nothing, here and below. */
bool glob_list_matches(const char *globs, const char *name);
/* Alternatives between bars. Each matches whole words anywhere in the text, and * is any text. */
bool pattern_matches(const char *pattern, const char *text);
