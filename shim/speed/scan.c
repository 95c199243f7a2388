#include "shim/speed/speed.h"

#define BLANKS " \t\r\n\\"

size_t identifier_size(const char *text)
{
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || text[size] == '_')
        size++;
    return size;
}

static const char *past(const char *text, const char *end)
{
    const char *found = after_marker(text, end);
    return found ? found : text + strlen(text);
}

/* A stray quote, as in an #error or under #if 0, hides no more than its line. */
static const char *past_literal(const char *text)
{
    char quote = *text++;
    while (*text && *text != quote && *text != '\n')
        text += *text == '\\' && text[1] ? 2 : 1;
    return text + (*text == quote);
}

/* R"tag(...)tag", from its first quote. */
static const char *past_raw_literal(const char *text)
{
    size_t tag = strcspn(text + 1, "(\"\n");
    return text[1 + tag] == '(' ? past(text, CONCAT(")", slice(text + 1, tag), "\""))
                                : past_literal(text);
}

/* As in 1'000'000, whose quotes start no literal. */
static const char *past_number(const char *text)
{
    do
        text += 1 + identifier_size(text + 1);
    while (*text == '\'');
    return text;
}

/* From the # on. Other directives are read as plain text. */
static bool read_directive(const char **cursor, Finding *found)
{
    const char *word = *cursor + 1 + strspn(*cursor + 1, " \t");
    size_t size = identifier_size(word);
    const char *rest = word + size + strspn(word + size, BLANKS);
    const char *directive = slice(word, size);
    if (same(directive, "define"))
        *found = (Finding){FOUND_DEFINITION, rest, identifier_size(rest)};
    else if (!same(directive, "include") && !same(directive, "include_next"))
        return false;
    else if (*rest == '<' || *rest == '"')
        *found = (Finding){*rest == '<' ? FOUND_INCLUDE : FOUND_QUOTED_INCLUDE, rest + 1,
                           strcspn(rest + 1, ">\"\n")};
    else
        *found = (Finding){FOUND_COMPUTED_INCLUDE, rest, 0};
    *cursor = found->start + found->size;
    *cursor += found->kind == FOUND_QUOTED_INCLUDE && **cursor == '"';
    return true;
}

bool scan_next(const char **cursor, Finding *found)
{
    const char *at = *cursor, *before = found->kind == FOUND_NAME ? found->start : NULL;
    const char *gap = at + strspn(at, BLANKS);
    const char *scoped = after_prefix(gap, "::") ? gap + 2 + strspn(gap + 2, BLANKS) : NULL;
    while (*at) {
        size_t size = identifier_size(at);
        if (isdigit((unsigned char)*at)) {
            at = past_number(at);
        } else if (size && at[size] == '"' && at[size - 1] == 'R' &&
                   matches_any(slice(at, size), "R [LuU]R u8R")) {
            at = past_raw_literal(at + size);
        } else if (size) {
            *found = (Finding){FOUND_NAME, at, size, at == scoped ? before : NULL};
            *cursor = at + size;
            return true;
        } else if (*at == '#' && read_directive(&at, found)) {
            *cursor = at;
            return true;
        } else if (*at == '/' && (at[1] == '/' || at[1] == '*')) {
            at = past(at + 2, at[1] == '/' ? "\n" : "*/");
        } else {
            at = *at == '"' || *at == '\'' ? past_literal(at) : at + 1;
        }
    }
    return false;
}
