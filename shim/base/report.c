#include "shim/base/report.h"

#include "shim/base/file.h"
#include "shim/base/quote.h"
#include "shim/base/self.h"

#include <stdlib.h>
#include <unistd.h>

#define FORMAT_REST(result, pattern)                                                               \
    va_list values;                                                                                \
    va_start(values, pattern);                                                                     \
    const char *result = format_list(pattern, values);                                             \
    va_end(values)

static Notes notes;

Problem *problem_new(const char *id, const char *pattern, ...)
{
    FORMAT_REST(what, pattern);
    Problem *problem = NEW(Problem);
    *problem = (Problem){id, what};
    return problem;
}

Problem *problem_detail(Problem *problem, const char *label, const char *pattern, ...)
{
    FORMAT_REST(text, pattern);
    PUSH(problem->details, {label, text});
    return problem;
}

Problem *problem_fix(Problem *problem, const char *pattern, ...)
{
    FORMAT_REST(fix, pattern);
    problem->fix = with_own_command(fix);
    return problem;
}

static const char *labelled_line(const char *label, const char *text)
{
    return text ? format("  %-8s %s\n", CONCAT(label, ":"), printable(text)) : "";
}

const char *problem_text(const Problem *problem, const char *lead)
{
    const char *text = CONCAT(lead, printable(problem->what), "\n");
    EACH (detail, problem->details)
        text = CONCAT(text, labelled_line(detail->label, detail->text));
    return CONCAT(text, labelled_line("fix", problem->fix));
}

/* One write, so that the lines of parallel compiles do not mix. */
static void print(const char *text)
{
    write_all(STDERR_FILENO, text, strlen(text));
}

void problem_print(const Problem *problem)
{
    print(problem_text(problem, MESSAGE_PREFIX));
}

void stop_on(const Problem *problem)
{
    if (problem)
        stop(problem);
}

void stop(const Problem *problem)
{
    problem_print(problem);
    exit(1);
}

void say(const char *pattern, ...)
{
    FORMAT_REST(text, pattern);
    print(CONCAT(MESSAGE_PREFIX, printable(text), "\n"));
}

void note(NoteLevel level, const char *pattern, ...)
{
    FORMAT_REST(text, pattern);
    PUSH(notes, {level, text});
}

void note_problem(const Problem *problem)
{
    PUSH(notes, {NOTICE, problem->what, problem});
}

Notes notes_take(void)
{
    Notes taken = notes;
    notes = (Notes){0};
    return taken;
}
