#include "shim/base/quote.h"

#include "shim/base/secret.h"

#define LIBBSD_OPENBSD_VIS /* either flavour will do, but libbsd warns until one is chosen */
#include <bsd/vis.h>

/* The length of the control character at `c`: C0, DEL, or C1 as UTF-8 writes it. */
static int control_size(const unsigned char *c)
{
    if (c[0] < ' ' || c[0] == 0x7f)
        return 1;
    return c[0] == 0xc2 && c[1] >= 0x80 && c[1] <= 0x9f ? 2 : 0;
}

bool has_control(const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (control_size(c))
            return true;
    return false;
}

static const char *escaped(const char *text)
{
    Text shown = {0};
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        int size = control_size(c);
        if (!size)
            text_add(&shown, (const char *)c++, 1);
        for (; size; size--, c++) {
            char escape[8] = {0};
            vis(escape, *c, VIS_OCTAL | VIS_WHITE | VIS_GLOB | (*c < ' ' ? VIS_CSTYLE : 0), 0);
            /* vis leaves a few controls alone, and writes others in a form that $'…' lacks. */
            bool usable = escape[0] == '\\' && escape[1] && strchr("abfnrtv" DIGITS, escape[1]);
            text_append(&shown, usable ? escape : format("\\%03o", *c));
        }
    }
    return text_string(shown);
}

const char *printable(const char *text)
{
    return escaped(masked(text));
}

static bool needs_no_quotes(const char *word)
{
    return *word && *word != '=' && only_holds(word, LETTERS DIGITS "_-+=.,/:@");
}

const char *shell_word(const char *word)
{
    return needs_no_quotes(word) ? word : CONCAT("'", replace_all(word, "'", "'\\''"), "'");
}

static const char *backslashed(const char *word)
{
    return replace_all(replace_all(word, "\\", "\\\\"), "'", "\\'");
}

const char *fish_word(const char *word)
{
    return CONCAT("'", backslashed(word), "'");
}

const char *shell_line(Strings words)
{
    Strings quoted = {0};
    words = masked_words(words);
    EACH (word, words)
        PUSH(quoted, has_control(*word) ? CONCAT("$'", escaped(backslashed(*word)), "'")
                                        : shell_word(*word));
    return join(quoted, " ");
}
