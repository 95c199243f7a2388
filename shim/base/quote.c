#include "shim/base/quote.h"

#include "shim/base/secret.h"

#define NAMED_CONTROLS "\a\b\t\n\v\f\r"

/* The length of the control character at `c`: C0, DEL, or C1 as UTF-8 writes it. */
static int control_size(const unsigned char *c)
{
    if (c[0] < ' ' || c[0] == 0x7f)
        return 1;
    return c[0] == 0xc2 && c[1] >= 0x80 && c[1] <= 0x9f ? 2 : 0;
}

static const char *escaped(const char *text)
{
    Text shown = {0};
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        int size = control_size(c);
        if (!size)
            text_add(&shown, (const char *)c++, 1);
        for (; size; size--, c++)
            text_append(&shown, strchr(NAMED_CONTROLS, *c) ? format("\\%c", "abtnvfr"[*c - '\a'])
                                                           : format("\\%03o", *c));
    }
    return text_string(shown);
}

bool has_control(const char *text)
{
    return !same(escaped(text), text);
}

const char *printable(const char *text)
{
    return escaped(masked(text));
}

const char *shell_word(const char *word)
{
    bool is_plain = *word && *word != '=' && only_holds(word, LETTERS DIGITS "_-+=.,/:@");
    return is_plain ? word : CONCAT("'", replace_all(word, "'", "'\\''"), "'");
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
    EACH (word, masked_words(words))
        PUSH(quoted, has_control(*word) ? CONCAT("$'", escaped(backslashed(*word)), "'")
                                        : shell_word(*word));
    return join(quoted, " ");
}
