#include "shim/arguments/words.h"

typedef struct {
    const char *spaces, *quotes;
    bool escapes, keeps_quotes;
} Syntax;

static bool read_words(const char *text, Syntax syntax, Strings *words)
{
    char *out = allocate(strlen(text) + 1);
    char quote = 0;
    while (*(text += strspn(text, syntax.spaces))) {
        PUSH(*words, out);
        for (; *text && (quote || !strchr(syntax.spaces, *text)); text++) {
            if (*text == '\\' && syntax.escapes && quote != '\'' && text[1]) {
                *out++ = *++text;
            } else if (quote ? *text == quote : strchr(syntax.quotes, *text) != NULL) {
                quote = (char)(quote ? 0 : *text);
                if (syntax.keeps_quotes)
                    *out++ = *text;
            } else {
                *out++ = *text;
            }
        }
        *out++ = 0;
    }
    return !quote;
}

/* nvcc strips quotes after it has undone the escapes, so only one behind two backslashes stays. */
static const char *without_quotes(const char *word)
{
    Text kept = {0};
    for (const char *c = word; *c; c++)
        if (*c != '"' || (c > word && c[-1] == '\\'))
            PUSH(kept, *c);
    return text_string(kept);
}

bool words_of_options_file(const char *text, Strings *words)
{
    bool is_closed = read_words(text, (Syntax){" \t\r\n", "\"", true, true}, words);
    EACH (word, *words)
        *word = strchr(*word, '"') ? without_quotes(*word) : *word;
    return is_closed;
}

bool words_of_variable(const char *text, Strings *words)
{
    return read_words(text, (Syntax){" \t", "\"", .keeps_quotes = true}, words);
}

bool words_of_setting(const char *text, Strings *words)
{
    return read_words(text, (Syntax){" \t\r\n", "\"'", .escapes = true}, words);
}
