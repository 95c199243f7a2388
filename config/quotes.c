#include "config/config.h"

typedef struct {
    const char *mark;
    char straight;
} Quote;

static const Quote quotes[] = {{"\"", '"'}, {"\u201c", '"'},  {"\u201d", '"'}, {"\u201e", '"'},
                               {"'", '\''}, {"\u2018", '\''}, {"\u2019", '\''}};

static const Quote *quote_at(const char *text)
{
    return FIND(quote, ROWS(quotes), after_prefix(text, quote->mark));
}

static bool is_letter(char c)
{
    return isalnum((unsigned char)c) || c & 0x80;
}

typedef enum { PLAIN, APOSTROPHE, OPENING, CLOSING } Role;

/* Walks a text one piece at a time: a quotation mark, an escaped byte, or any other byte. */
typedef struct {
    const char *text, *piece, *next;
    Role role;
    const Quote *quote;
    char open;             /* the kind of quote that the piece stands in */
    bool in_flag, in_path; /* its word starts with a dash; has had a slash */
} Scan;

/* A flag may quote any part of itself, as in -DA='b c', but not so /home/o'brien. */
static Role role_of(const Scan *scan)
{
    const char *piece = scan->piece;
    bool follows_letter = piece > scan->text && is_letter(piece[-1]);
    if (scan->open) {
        bool is_within_word = follows_letter && is_letter(*scan->next) && *piece != scan->open;
        return scan->quote->straight == scan->open && !is_within_word ? CLOSING : PLAIN;
    }
    bool is_in_name = scan->in_path && scan->quote->straight == '\'' && *scan->next != ' ';
    return follows_letter && (!scan->in_flag || is_in_name) ? APOSTROPHE : OPENING;
}

static bool advance(Scan *scan)
{
    const char *piece = scan->piece = scan->next ? scan->next : scan->text;
    if (!*piece)
        return false;
    if (!scan->open && (piece == scan->text || isspace((unsigned char)piece[-1]))) {
        scan->in_flag = *piece == '-';
        scan->in_path = false;
    }
    scan->in_path |= *piece == '/';
    scan->quote = quote_at(piece);
    bool escapes = *piece == '\\' && piece[1] && scan->open != '\'';
    scan->next = piece + (scan->quote ? strlen(scan->quote->mark) : 1U + escapes);
    scan->role = scan->quote ? role_of(scan) : PLAIN;
    if (scan->quote && scan->role >= OPENING)
        scan->open = (char)(scan->role == OPENING ? scan->quote->straight : 0);
    return true;
}

size_t comment_start(const char *text, const char *markers)
{
    Scan scan = {text};
    while (advance(&scan))
        if (!scan.open && strchr(markers, *scan.piece) &&
            (scan.piece == text || strchr(" \t", scan.piece[-1])))
            break;
    return (size_t)(scan.piece - text);
}

const char *unquoted(const char *text)
{
    Scan scan = {text};
    if (!advance(&scan) || scan.role != OPENING)
        return text;
    const char *start = scan.next;
    while (scan.open && advance(&scan))
        ;
    return scan.open || *scan.next ? text : trim(slice(start, (size_t)(scan.piece - start)));
}

const char *with_shell_quotes(const char *text)
{
    Text result = {0};
    for (Scan scan = {text}; advance(&scan);) {
        if (scan.role == APOSTROPHE)
            PUSH(result, '\\');
        if (scan.quote && scan.role >= OPENING)
            PUSH(result, scan.quote->straight);
        else
            text_add(&result, scan.piece, (size_t)(scan.next - scan.piece));
    }
    return text_string(result);
}
