#include "shim/speed/syntax.h"

#include <fnmatch.h>

enum { BUCKETS = 1 << 17, EDGE = 4 };

static const struct {
    Says says;
    const char *words;
} keywords[] = {
    {SAYS_CLASS, "class struct union"},
    {SAYS_ENUM, "enum"},
    {SAYS_GROUP, "__attribute__ __attribute __declspec alignas decltype __decltype typeof __typeof "
                 "__typeof__ noexcept throw asm __asm __asm__ __underlying_type"},
    {SAYS_TYPE, "void bool char wchar_t char8_t char16_t char32_t short int long float double "
                "signed unsigned __int128 auto"},
    {SAYS_CONST, "const"},
    {SAYS_CONSTEXPR, "constexpr consteval"},
    {SAYS_STATIC, "static"},
    {SAYS_INLINE, "inline __inline __inline__"},
    {SAYS_EXTERN, "extern"},
    {SAYS_TYPEDEF, "typedef"},
    {SAYS_FRIEND, "friend"},
    {SAYS_VIRTUAL, "virtual"},
    {SAYS_EXPLICIT, "explicit"},
    {SAYS_NOTHING,
     "__const __volatile __volatile__ __signed__ __thread constinit "
     "volatile typename mutable thread_local register __extension__ __restrict "
     "__restrict__ _Complex __complex__ __real__ __imag__ public protected private "
     "return new delete case goto else do sizeof alignof __alignof__ typeid using "
     "namespace operator template concept requires co_await co_return co_yield and or "
     "not xor bitand bitor compl and_eq or_eq xor_eq not_eq final override"},
};

static bool is_letter(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           (unsigned char)character > SCHAR_MAX;
}

static Word *word_at(const Tokens *tokens, const char *start, size_t size)
{
    size_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + (unsigned char)start[i];
    Word **link = &tokens->words[hash % BUCKETS];
    while (*link && (strncmp((*link)->text, start, size) != 0 || (*link)->text[size]))
        link = &(*link)->next;
    if (!*link) {
        *link = NEW(Word);
        **link = (Word){slice(start, size), .is_name = size && is_letter(*start)};
    }
    return *link;
}

Word *word_spelled(const Tokens *tokens, const char *text)
{
    return word_at(tokens, text, strlen(text));
}

void word_imply(Word *word)
{
    word->sought_in = ALL_NAMESPACES;
    word->is_member = word->is_scope = true;
}

static const char *past_quoted(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *past_raw_string(const char *quote)
{
    const char *end = after_marker(quote, CONCAT(")", before_any(quote + 1, "("), "\""));
    return end ? end : quote + strlen(quote);
}

/* NULL when none starts here. */
static const char *past_literal(const char *at)
{
    if (isdigit((unsigned char)at[*at == '.'])) {
        while (is_letter(*at) || *at == '.' || (*at == '\'' && is_letter(at[1])))
            at++;
        return at;
    }
    const char *quote = at + (*at == 'u' && at[1] == '8' ? 2 : strchr("uUL", *at) != NULL);
    if (*quote == 'R' && quote[1] == '"')
        return past_raw_string(quote + 1);
    return *quote == '"' || *quote == '\'' ? past_quoted(quote) : NULL;
}

/* >> stays two tokens, since it may close two lists of arguments. */
static size_t size_of_word(const char *at)
{
    size_t size = 0;
    while (is_letter(at[size]))
        size++;
    if (size)
        return size;
    if (after_prefix(at, "..."))
        return 3;
    bool is_pair = (at[1] == '=' && strchr("<>=!", *at)) || (at[1] == *at && strchr(":<", *at)) ||
                   after_prefix(at, "->");
    return is_pair ? 2 : 1;
}

/* A line marker names the file of what follows. */
static void follow_marker(const char *line, const char *end, Libraries libraries, Origin *origin)
{
    const char *quote = memchr(line, '"', (size_t)(end - line));
    char path[PATH_MAX];
    if (!quote || line[1] != ' ')
        return;
    snprintf(path, sizeof path, "%.*s", (int)(past_quoted(quote) - quote - 2), quote + 1);
    *origin = FIND(glob, libraries.seldom_used, fnmatch(*glob, path, 0) == 0) ? FROM_SELDOM_USED
              : FIND(glob, libraries.usual, fnmatch(*glob, path, 0) == 0)     ? FROM_LIBRARY
                                                                              : FROM_PACKAGE;
}

/* A pragma of OpenMP or CUDA may hold an expression. */
static void imply_names(const Tokens *tokens, const char *at, const char *end)
{
    for (size_t size; at < end; at += size)
        word_imply(word_at(tokens, at, size = size_of_word(at)));
}

bool tokens_read(const char *text, Libraries libraries, Tokens *tokens)
{
    *tokens = (Tokens){.words = (Word **)allocate(BUCKETS * sizeof(Word *))};
    EACH (row, ROWS(keywords))
        EACH (spelling, split(row->words, " ")) {
            Word *word = word_spelled(tokens, *spelling);
            word->says = row->says;
            word->is_name = false;
        }
    const Token edge = {word_spelled(tokens, ""), text};
    Word *literal = word_spelled(tokens, "\"");
    /* Pages that no token reaches are never touched. */
    Token *all = allocate((strlen(text) + 2 * (size_t)EDGE) * sizeof *all), *next = all + EDGE;
    VECTOR(Token *) open = {0};
    Origin origin = FROM_PACKAGE;
    for (const char *at = text, *end; *at; at = end) {
        if (isspace((unsigned char)*at)) {
            end = at + 1;
        } else if (*at == '#') {
            end = strchrnul(at, '\n');
            follow_marker(at, end, libraries, &origin);
            if (after_prefix(at, "#pragma"))
                imply_names(tokens, at, end);
        } else {
            Word *word = (end = past_literal(at)) ? literal : NULL;
            end = end ? end : at + size_of_word(at);
            *next = (Token){word ? word : word_at(tokens, at, (size_t)(end - at)), end,
                            open.count ? (uint32_t)(next - open.at[open.count - 1]) : 0,
                            .origin = origin};
            if (strchr("([{", *at))
                PUSH(open, next);
            if (strchr(")]}", *at) && !open.count)
                return false;
            if (strchr(")]}", *at)) {
                Token *opener = open.at[--open.count];
                opener->to_closer = (uint32_t)(next - opener);
            }
            next++;
        }
    }
    for (int i = 0; i < EDGE; i++)
        all[i] = next[i] = edge;
    tokens->first = all + EDGE;
    tokens->end = next;
    return !open.count;
}
