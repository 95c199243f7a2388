#include "shim/cure/match.h"

#include "shim/cure/pattern.h"

/* Bounds the memory that a log of endless different errors can take. */
enum { MOST_PER_ROW = 64 };

static const char *lacked_subject(const Cure *cure, const Diagnostic *diagnostic)
{
    for (size_t i = 0; cure->lack && cure->lack == diagnostic->lack && i < 2; i++) {
        const char *subject = diagnostic->subjects[i];
        if (*subject && (cure->declarations ? declaring_header(cure->declarations, subject) != NULL
                                            : glob_list_matches(cure->subjects, subject)))
            return subject;
    }
    return NULL;
}

/* NULL when the row does not match. */
static const char *subject_for(Matcher *matcher, const Cure *cure, const Diagnostic *diagnostic)
{
    if (cure->needs & ~matcher->circumstances)
        return NULL;
    if (cure->after && !strings_have(matcher->seen, cure->after)) {
        if (pattern_matches(cure->after, diagnostic->text))
            PUSH(matcher->seen, cure->after);
        return NULL;
    }
    if (pattern_matches(cure->line, diagnostic->text) ||
        (diagnostic->severity == SEVERITY_ERROR && pattern_matches(cure->error, diagnostic->text)))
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
    /* Every cure is for an error. */
    const Cure *lists[2] = {diagnostic->severity == SEVERITY_ERROR ? cures : NULL,
                            diagnostic->severity != SEVERITY_REMARK ? advice : NULL};
    for (size_t i = 0; i < 2; i++)
        for (const Cure *cure = lists[i]; cure && cure->name; cure++) {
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
