#include "shim/cure/cures.h"

#include <bsd/string.h>

#define NAME_CHARACTERS LETTERS DIGITS "_:"

enum { LONGEST_LABEL = 48, LABELS_TRIED = 3 };

/* Each list ends with NULL. gcc translates its labels; the other compilers do not. */
static const char *const error_labels[] = {
    "error", "fatal", "erreur", "erro",   "Fehler", "fejl",    "fel",    "fout", "greška", "hata",
    "lỗi",   "virhe", "σφάλμα", "грешка", "ошибка", "помилка", "エラー", "错误", "錯誤",   NULL};
static const char *const remark_labels[] = {"warning", "note", "remark", "info", NULL};
static const char *const quotes[] = {"«\u00a0", "\u00a0»", "\"", "`", "‘",  "’",  "“",
                                     "”",       "„",       "«",  "»", "「", "」", NULL};
/* How clang and nvcc start to say that a name is unknown. gcc starts with the name, but for one. */
static const char *const unknown_name_leads[] = {"identifier ",
                                                 "namespace ",
                                                 "class ",
                                                 "the global scope has no ",
                                                 "use of undeclared identifier ",
                                                 "unknown type name ",
                                                 "no member named ",
                                                 "no type named ",
                                                 "no template named ",
                                                 "there are no arguments to ",
                                                 "'",
                                                 NULL};

static const char *after_any(const char *text, const char *const *prefixes)
{
    const char *rest = NULL;
    for (; *prefixes && !rest; prefixes++)
        rest = *text == **prefixes ? after_prefix(text, *prefixes) : NULL;
    return rest;
}

static bool is_letter(char character)
{
    return isalpha((unsigned char)character);
}

static bool has_word(const char *text, size_t size, const char *const *words)
{
    for (const char *at = text; at < text + size; at++) {
        const char *rest = at == text || !is_letter(at[-1]) ? after_any(at, words) : NULL;
        if (rest && rest <= text + size && !is_letter(*rest))
            return true;
    }
    return false;
}

/* Drops the escapes for colours and links, and other control characters. */
static void remove_escapes(char *line)
{
    char *out = line;
    for (const char *in = line; *in; in += *in != 0) {
        if (in[0] == '\033' && in[1] == '[')
            in += 2 + strspn(in + 2, DIGITS ";?");
        else if (in[0] == '\033' && in[1] == ']')
            in += 1 + strcspn(in + 1, "\a\033"), in += in[0] == '\033' && in[1];
        else if ((unsigned char)*in >= ' ' || *in == '\t')
            *out++ = *in;
    }
    *out = 0;
}

/* Nothing grows, so `out` needs only the size of `in`. */
static void write_plainly(char *out, const char *in)
{
    while (*in) {
        const char *rest = *in & 0x80 || *in == '"' || *in == '`' ? after_any(in, quotes) : NULL;
        if (rest)
            *out++ = '\'';
        else if (*in & 0x80 && (rest = after_prefix(in, "：")))
            out = stpcpy(out, ": ");
        else if (*in & 0x80 && (rest = after_prefix(in, "；")))
            out = stpcpy(out, "; ");
        else if (*in & 0x80 && (rest = after_prefix(in, "\u00a0")))
            *out++ = ' ';
        else
            *out++ = *in;
        in = rest ? rest : in + 1;
    }
    *out = 0;
}

/* What follows FILE:LINE:COLUMN: or FILE(LINE): */
static const char *after_location(Diagnostic *diagnostic)
{
    const char *text = diagnostic->text;
    for (const char *at = text; (at = strpbrk(at, ":(")) && at[1] != ' '; at++) {
        size_t digits = strspn(at + 1, DIGITS);
        const char *end = at + 1 + digits;
        if (*end == ':' && strspn(end + 1, DIGITS))
            end += 1 + strspn(end + 1, DIGITS);
        const char *rest = after_prefix(end, *at == '(' ? "): " : ": ");
        if (digits && rest) {
            diagnostic->file_size = (size_t)(at - text);
            return rest;
        }
    }
    return NULL;
}

/* Finds the severity, and returns the message that follows it. */
static const char *after_label(Diagnostic *diagnostic, bool *is_translated)
{
    const char *located = after_location(diagnostic), *label = located ? located : diagnostic->text;
    diagnostic->severity = located ? SEVERITY_REMARK : SEVERITY_NONE;
    for (int tries = located ? 1 : LABELS_TRIED; tries--;) {
        const char *end = strstr(label, ": ");
        if (!end)
            break;
        /* ptxas FILE, line 5; error : */
        const char *semicolon = memrchr(label, ';', (size_t)(end - label));
        label = semicolon ? semicolon : label;
        size_t size = (size_t)(end - label);
        bool is_label = size <= LONGEST_LABEL && !memchr(label, '/', size);
        if (is_label && has_word(label, size, remark_labels)) {
            diagnostic->severity = SEVERITY_REMARK;
            break;
        }
        /* A line that starts with "error:" is an installer's summary. */
        if (is_label && has_word(label, size, error_labels) &&
            !after_prefix(diagnostic->text, "error")) {
            diagnostic->severity = SEVERITY_ERROR;
            *is_translated = !memmem(label, size, "error", strlen("error"));
            return end + 2;
        }
        label = end + 2;
    }
    return NULL;
}

static bool lacks(Diagnostic *diagnostic, Lack lack, const char *start, size_t size)
{
    if (!size || size >= LONGEST_SUBJECT)
        return false;
    diagnostic->lack = lack;
    memcpy(diagnostic->subjects[0], start, size);
    return true;
}

static bool read_header(Diagnostic *diagnostic, const char *message)
{
    const char *quoted = after_prefix(message, "cannot open source file '");
    if (!quoted && *message == '\'' && strstr(message, "' file not found"))
        quoted = message + 1;
    if (quoted)
        return lacks(diagnostic, LACKS_HEADER, quoted, strcspn(quoted, "'"));
    /* gcc gives the name, a colon, and the system's reason in any language. */
    size_t size = strspn(message, LETTERS DIGITS "_-+./");
    return (after_prefix(message + size, ": ") || after_prefix(message + size, " : ")) &&
           lacks(diagnostic, LACKS_HEADER, message, size);
}

static bool read_option(Diagnostic *diagnostic, const char *message)
{
    const char *option = after_prefix(message, "Unknown option '");
    option = option ? option : after_marker(message, "'-");
    if (diagnostic->file_size || !option)
        return false;
    option += strspn(option, "-");
    return lacks(diagnostic, LACKS_OPTION, option, strcspn(option, "'"));
}

static bool read_library(Diagnostic *diagnostic)
{
    static const char *const linkers[] = {"ld: ", "ld.bfd: ", "ld.gold: ", "ld.lld: ", NULL};
    const char *text = diagnostic->text, *colon = strstr(text, ": "), *program = colon;
    while (program && program > text && !strchr("/- ", program[-1]))
        program--;
    const char *name = program && after_any(program, linkers) ? after_marker(colon, " -l") : NULL;
    return name && !strstr(text, "skipping") &&
           lacks(diagnostic, LACKS_LIBRARY, name, strspn(name, LETTERS DIGITS "_-+."));
}

/* The next name that fills a pair of quotes, ahead of `end`; moves the cursor past it. */
static bool take_quoted_name(const char **cursor, const char *end, char *name)
{
    static const char *const keywords[] = {"const struct ", "const class ", "struct ", "class ",
                                           "const ",        "::",           NULL};
    for (const char *at = *cursor; (at = strchr(at, '\'')) && at < end; at++) {
        const char *start = after_any(at + 1, keywords);
        start = start ? start : at + 1;
        size_t size = strspn(start, NAME_CHARACTERS);
        if (size && size < LONGEST_SUBJECT / 2 - 1 && start[size] == '\'') {
            strlcpy(name, start, size + 1);
            *cursor = start + size + 1;
            return true;
        }
    }
    return false;
}

static void read_name(Diagnostic *diagnostic, const char *message, bool is_translated)
{
    const char *quote = strchr(message, '\'');
    if (quote && (strstr(message, "incomplete type") || strstr(message, "undefined template"))) {
        const char *type = strstr(quote, "std::");
        if (type)
            lacks(diagnostic, LACKS_NAME, type, strspn(type, NAME_CHARACTERS));
        return;
    }
    if (!quote || (!is_translated && !after_any(message, unknown_name_leads)) ||
        strstr(message, "in device code"))
        return;
    /* What follows a semicolon is a suggestion: did you mean 'vector'? */
    const char *end = strchrnul(message, ';'), *cursor = message;
    char first[LONGEST_SUBJECT / 2 - 1], second[sizeof first];
    if (!take_quoted_name(&cursor, end, first) || strchr(quote + 1, '\'') != cursor - 1)
        return;
    lacks(diagnostic, LACKS_NAME, first, strlen(first));
    if (take_quoted_name(&cursor, end, second) && !same(first, second)) {
        snprintf(diagnostic->subjects[0], LONGEST_SUBJECT, "%s::%s", second, first);
        snprintf(diagnostic->subjects[1], LONGEST_SUBJECT, "%s::%s", first, second);
    }
}

static void pass_on_held(DiagnosticReader *reader)
{
    if (!*reader->held)
        return;
    char *text = reader->plain;
    write_plainly(text, reader->held);
    *strchrnul(reader->held, '\n') = 0;
    Diagnostic diagnostic = {.line = reader->held, .text = text};
    bool is_translated = false;
    const char *message = after_label(&diagnostic, &is_translated);
    if (read_library(&diagnostic))
        diagnostic.severity = SEVERITY_ERROR;
    else if (message && !read_header(&diagnostic, message) && !read_option(&diagnostic, message))
        read_name(&diagnostic, message, is_translated);
    reader->take(&diagnostic, reader->context);
    *reader->held = 0;
}

/* Each line is held back, since only the next one shows whether it was quoted source. */
static void end_line(DiagnosticReader *reader, size_t size)
{
    static const char *const continuations[] = {
        "operand types are: ", "argument types are: ", NULL};
    reader->coming[size] = 0;
    remove_escapes(reader->coming);
    const char *line = reader->coming + strspn(reader->coming, " \t");
    bool has_gutter = line[strspn(line, DIGITS " +")] == '|';
    if (strchr(line, '^') && only_holds(line, "^~ \t")) {
        *reader->held = 0;
    } else if (*reader->held && after_any(line, continuations)) {
        strlcat(reader->held, "\n", sizeof reader->held);
        strlcat(reader->held, line, sizeof reader->held);
    } else if (*line) {
        pass_on_held(reader);
        strlcpy(reader->held, has_gutter ? "" : line, sizeof reader->held);
    }
}

void diagnostics_feed(DiagnosticReader *reader, const char *bytes, size_t size)
{
    size_t used = reader->coming_size;
    for (const char *at = bytes; size--; at++) {
        if (*at == '\n' || *at == '\r') {
            end_line(reader, used);
            used = 0;
        } else if (*at && used < sizeof reader->coming - 1) {
            reader->coming[used++] = *at;
        }
    }
    reader->coming_size = used;
}

void diagnostics_end(DiagnosticReader *reader)
{
    end_line(reader, reader->coming_size);
    pass_on_held(reader);
}
