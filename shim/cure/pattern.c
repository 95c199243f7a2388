#include "shim/cure/pattern.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

enum { LONGEST_GLOB = 80 };

bool glob_list_matches(const char *globs, const char *name)
{
    for (const char *at = globs; at && *at; at += strspn(at, " ")) {
        char glob[LONGEST_GLOB];
        size_t size = strcspn(at, " ");
        if (*at == *name || *at == '*' || *at == '[') {
            snprintf(glob, sizeof glob, "%.*s", (int)size, at);
            if (fnmatch(glob, name, 0) == 0)
                return true;
        }
        at += size;
    }
    return false;
}

static bool splits_a_word(const char *text, const char *at)
{
    return at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)*at);
}

static bool alternative_matches(const char *start, const char *text, const char *text_end)
{
    const char *at = text;
    for (const char *piece = start;;) {
        size_t size = strcspn(piece, "*|");
        bool is_last = piece[size] != '*';
        while (size && (at = memmem(at, (size_t)(text_end - at), piece, size)) &&
               ((piece == start && splits_a_word(text, at)) ||
                (is_last && splits_a_word(text, at + size))))
            at++;
        if (!at || is_last)
            return at;
        at += size;
        piece += size + 1;
    }
}

bool pattern_matches(const char *pattern, const char *text)
{
    for (const char *at = pattern; at; at = after_marker(at, "|"))
        if (alternative_matches(at, text, text + strlen(text)))
            return true;
    return false;
}
