#include "shim/arguments/arguments.h"

typedef struct {
    const char *spaces, *quotes;
    bool escapes, keeps_quotes, brackets, guards_quotes;
} Syntax;

static bool read_words(const char *text, Syntax syntax, Strings *words)
{
    char *out = allocate(strlen(text) + 1);
    char quote = 0;
    size_t depth = 0;
    while (*(text += strspn(text, syntax.spaces))) {
        PUSH(*words, out);
        for (; *text && (quote || depth || !strchr(syntax.spaces, *text)); text++) {
            if (*text == '\\' && syntax.escapes && quote != '\'' && text[1]) {
                *out++ = *++text;
            } else if (syntax.guards_quotes && after_prefix(text, "\\\"")) {
                *out++ = *text++;
                *out++ = *text;
            } else if (quote ? *text == quote : strchr(syntax.quotes, *text) != NULL) {
                quote = (char)(quote ? 0 : *text);
                if (syntax.keeps_quotes)
                    *out++ = *text;
            } else if (syntax.brackets && !quote && (*text == '[' || (*text == ']' && depth))) {
                depth = *text == '[' ? depth + 1 : depth - 1;
            } else {
                *out++ = *text;
            }
        }
        *out++ = 0;
    }
    return !quote && !depth;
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

Dialect dialect_of(Version cuda)
{
    return (Dialect){.brackets = version_compare(cuda, (Version){12, 1}) < 0,
                     .bare_quotes = version_compare(cuda, (Version){12, 4}) < 0};
}

bool words_of_options_file(const char *text, Dialect dialect, Strings *words)
{
    Syntax syntax = {" \t\r\n", "\"", true, true, .brackets = dialect.brackets};
    bool is_closed = read_words(text, syntax, words);
    EACH (word, *words)
        *word = strchr(*word, '"') ? without_quotes(*word) : *word;
    return is_closed;
}

bool words_of_variable(const char *text, Dialect dialect, Strings *words)
{
    Syntax syntax = {" \t", "\"", .keeps_quotes = true, .brackets = dialect.brackets,
                     .guards_quotes = !dialect.bare_quotes};
    return read_words(text, syntax, words);
}

bool words_of_setting(const char *text, Strings *words)
{
    return read_words(text, (Syntax){" \t\r\n", "\"'", .escapes = true}, words);
}
