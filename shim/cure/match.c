#include "shim/cure/cures.h"

#include <fnmatch.h>

/* Bounds the memory that a log of endless different errors can take. */
enum { MOST_PER_ROW = 64 };
/* Later errors get their turn when the first ones have been cured. */
enum { LONGEST_GIST = 256 * KIB };

static bool is_found(Patterns patterns, const char *text)
{
    return FIND(pattern, patterns,
                strstr(text, pattern->literal) && fnmatch(pattern->glob, text, 0) == 0);
}

static const char *header_for(const Cure *cure, const char *name, bool has_namespace)
{
    return FIRST(row, cure->declarations,
                 (has_namespace || !row->needs_namespace) && matches_any(name, row->globs)
                     ? row->header
                     : NULL);
}

const char *declaring_header(const Cure *cure, const char *name)
{
    const char *header = strstr(name, "::") ? NULL : header_for(cure, name, false);
    EACH (namespace, cure->namespaces) {
        const char *rest = after_prefix(name, *namespace);
        if (!header && rest && after_prefix(rest, "::"))
            header = header_for(cure, rest + 2, true);
    }
    return header;
}

static const char *lacked_subject(const Cure *cure, const Diagnostic *diagnostic)
{
    const char *globs = cure->missing[diagnostic->lack];
    for (size_t i = 0; i < 2 && *diagnostic->subjects[i]; i++) {
        const char *subject = diagnostic->subjects[i];
        if ((globs && matches_any(subject, globs)) ||
            (diagnostic->lack == LACKS_NAME && declaring_header(cure, subject)))
            return subject;
    }
    return NULL;
}

/* NULL when the row does not match. */
static const char *subject_for(Matcher *matcher, const Cure *cure, const Diagnostic *diagnostic)
{
    bool is_error = diagnostic->severity == SEVERITY_ERROR;
    if (cure->needs & ~matcher->circumstances || (!is_error && !is_advice(cure)))
        return NULL;
    if (cure->after.count && !strings_have(matcher->seen, cure->name)) {
        if (is_found(cure->after, diagnostic->text))
            PUSH(matcher->seen, cure->name);
        return NULL;
    }
    if (is_found(cure->lines, diagnostic->text) ||
        (is_error && is_found(cure->errors, diagnostic->text)))
        return "";
    return lacked_subject(cure, diagnostic);
}

static void record(Matches *matches, const Cure *cure, const char *subject,
                   const Diagnostic *diagnostic)
{
    size_t of_row = 0;
    EACH (match, *matches) {
        of_row += match->cure == cure;
        /* That edit is to the file, so each file counts. */
        bool is_other_file = cure->edit == SKIP_HEADER &&
                             strncmp(match->file, diagnostic->text, diagnostic->file_size) != 0;
        if (match->cure == cure && same(match->subject, subject) && !is_other_file)
            return;
    }
    if (of_row < MOST_PER_ROW)
        PUSH(*matches, {cure, CONCAT(subject), CONCAT(diagnostic->line),
                        slice(diagnostic->text, diagnostic->file_size)});
}

const Cure *matcher_take(Matcher *matcher, const Diagnostic *diagnostic)
{
    if (diagnostic->severity == SEVERITY_REMARK)
        return NULL;
    if (!matcher->cures.count)
        matcher->cures = cures_read();
    EACH (cure, matcher->cures) {
        const char *subject = subject_for(matcher, cure, diagnostic);
        if (subject) {
            record(&matcher->matches, cure, subject, diagnostic);
            return cure;
        }
    }
    return NULL;
}

static void take(const Diagnostic *diagnostic, void *matcher)
{
    matcher_take(matcher, diagnostic);
}

Matches matches_in(Text output, unsigned circumstances)
{
    Matcher matcher = {circumstances};
    DiagnosticReader reader = {take, &matcher};
    diagnostics_feed(&reader, output.at, output.count);
    diagnostics_end(&reader);
    return matcher.matches;
}

static void keep_error(const Diagnostic *diagnostic, void *gist)
{
    if (diagnostic->severity == SEVERITY_ERROR)
        text_append(gist, CONCAT(diagnostic->text, "\n"));
}

Text gist_of(Text output)
{
    if (output.count <= 2 * (size_t)LONGEST_GIST)
        return output;
    Text gist = {0};
    DiagnosticReader reader = {keep_error, &gist};
    for (size_t at = 0; at + KIB < output.count && gist.count < LONGEST_GIST; at += KIB)
        diagnostics_feed(&reader, output.at + at, KIB);
    const char *end = output.at + output.count,
               *last = memchr(end - LONGEST_GIST, '\n', LONGEST_GIST);
    if (last)
        text_add(&gist, last, (size_t)(end - last));
    return gist;
}
