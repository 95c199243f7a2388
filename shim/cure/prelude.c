#include "shim/cure/cures.h"

/* Defined once the headers are in. From there on the copied lines do nothing. */
#define DONE "NVCC_SHIM_FORCED"
#define GUARDS "*_H *_H_ *_H__ *_HPP *_HPP_* *_CUH *_CUH_* *_INCLUDED"
#define NAME_CHARACTERS LETTERS DIGITS "_"

enum { LARGEST_SOURCE = 16 * MIB };

typedef struct {
    Strings directories;
    const char *includes;
    Set files;
    Text text, restoring;
    int open; /* conditionals */
    bool sets_macros, is_complete;
} Prelude;

static const char *past_comment(const char *at)
{
    const char *end = at[0] != '/'   ? at
                      : at[1] == '*' ? after_marker(at + 2, "*/")
                      : at[1] == '/' ? strchr(at, '\n')
                                     : at;
    return end ? end : at + strlen(at);
}

/* The next line that holds more than comments, with its continuations; "" at the end. */
static const char *take_line(const char **cursor)
{
    Text line = {0};
    char quote = 0;
    const char *at = *cursor;
    while (*at && (*at != '\n' || !line.count)) {
        const char *next = quote ? at : past_comment(at);
        if (*at == '\\' && at[1 + (at[1] == '\r')] == '\n') {
            at = strchr(at, '\n') + 1;
        } else if (next != at || (!quote && strchr(" \t\r\n\f", *at))) {
            text_append(&line, line.count ? " " : "");
            at = next != at ? next : at + 1;
        } else {
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = (char)(quote ? 0 : *at);
            size_t size = quote && *at == '\\' && at[1] ? 2 : 1;
            text_add(&line, at, size);
            at += size;
        }
    }
    *cursor = at;
    return text_string(line);
}

/* Under a conditional, only the preprocessor knows whether this is the place. */
static void include_here(Prelude *prelude)
{
    text_append(&prelude->text, prelude->includes);
    prelude->is_complete = !prelude->open;
}

static const char *own_header(const Prelude *prelude, const char *name, const char *includer)
{
    Strings directories = STRINGS(*name == '"' ? path_parent(includer) : NULL);
    strings_extend(&directories, *name == '"' ? prelude->directories : (Strings){0});
    EACH (directory, directories) {
        const char *path = path_join(*directory, slice(name + 1, strcspn(name + 1, "\"")));
        if (path_exists(path))
            return path_real(path);
    }
    return NULL;
}

static void copy_macro(Prelude *prelude, const char *line, const char *rest)
{
    const char *name = slice(rest, strspn(rest, NAME_CHARACTERS));
    prelude->sets_macros |= !matches_any(name, GUARDS);
    text_append(&prelude->text, CONCAT("#ifndef ", DONE, "\n#pragma push_macro(\"", name, "\")\n",
                                       line, "\n#endif\n"));
    text_append(&prelude->restoring, CONCAT("#pragma pop_macro(\"", name, "\")\n"));
}

/* Follows the project's own headers, since its macros are often in a config.h. */
static void copy_leading_lines(Prelude *prelude, const char *path)
{
    const char *text = set_add(&prelude->files, path) ? file_text(path, LARGEST_SOURCE) : NULL;
    if (text && after_prefix(text, "\xef\xbb\xbf"))
        text += 3;
    int open_before = prelude->open;
    for (const char *line; text && !prelude->is_complete && *(line = take_line(&text));) {
        const char *start = line + 1 + strspn(line + 1, " ");
        const char *word = slice(start, strspn(start, LETTERS)), *rest = trim(start + strlen(word));
        const char *own = same(word, "include") ? own_header(prelude, rest, path) : NULL;
        if (*line != '#') {
            include_here(prelude);
            break;
        }
        if (own) {
            copy_leading_lines(prelude, own);
        } else if (same(word, "include")) {
            include_here(prelude);
        } else if (matches_any(word, "define undef")) {
            copy_macro(prelude, line, rest);
        } else if (matches_any(word, "if ifdef ifndef")) {
            const char *test = !word[2] ? "" : word[2] == 'd' ? "defined " : "!defined ";
            text_append(&prelude->text, CONCAT("#ifdef ", DONE, "\n#elif ", test, rest, "\n"));
            prelude->open++;
        } else if (prelude->open > open_before && matches_any(word, "elif* else endif")) {
            text_append(&prelude->text, CONCAT(line, "\n"));
            prelude->open -= same(word, "endif");
        }
    }
    for (; prelude->open > open_before; prelude->open--)
        text_append(&prelude->text, "#endif\n");
}

const char *prelude_for(const Command *command, Strings headers)
{
    Strings sources = sources_of(command);
    Prelude prelude = {command_include_folders(command), "#ifndef " DONE "\n#define " DONE "\n"};
    EACH (header, headers)
        prelude.includes =
            format(strchr(*header, '>') ? "%s#include \"%s\"\n" : "%s#include <%s>\n",
                   prelude.includes, *header);
    prelude.includes = CONCAT(prelude.includes, "#endif\n");
    if (sources.count == 1)
        copy_leading_lines(&prelude, sources.at[0]);
    /* As a system header it draws no warning for a pop whose push was under a false #if. */
    return prelude.sets_macros ? CONCAT("#pragma GCC system_header\n", text_string(prelude.text),
                                        prelude.includes, text_string(prelude.restoring))
                               : NULL;
}
