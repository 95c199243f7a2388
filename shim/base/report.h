/* What the shim has to say: problems that stop a call, and notes on one that goes ahead. */
#pragma once

#include "shim/base/text.h"

#include <stdnoreturn.h>

#define MESSAGE_PREFIX "nvcc-shim: "

typedef struct {
    const char *label, *text;
} Detail;

typedef struct {
    const char *id; /* for code and scripts that must tell kinds apart */
    const char *what;
    VECTOR(Detail) details;
    const char *fix;
} Problem;

/* Each returns the problem, so that the last can be returned. */
Problem *problem_new(const char *id, const char *pattern, ...) PRINTF(2);
Problem *problem_detail(Problem *problem, const char *label, const char *pattern, ...) PRINTF(3);
Problem *problem_fix(Problem *problem, const char *pattern, ...) PRINTF(2);

/* Printable lines, each with its newline; `lead` starts the first. */
const char *problem_text(const Problem *problem, const char *lead);
void problem_print(const Problem *problem);
/* Prints the problem, if there is one, and exits with status 1. */
void stop_on(const Problem *problem);
noreturn void stop(const Problem *problem);

/* A line on stderr, at once. */
void say(const char *pattern, ...) PRINTF(1);

/* Each level is the `verbose` value from which it is shown. */
typedef enum { NOTICE, DECISION, CANDIDATE } NoteLevel;

typedef struct {
    NoteLevel level;
    const char *text;
    const Problem *problem; /* for a warning */
} Note;

typedef VECTOR(Note) Notes;

/* Notes wait until the settings and the kind of call tell where they may go. */
void note(NoteLevel level, const char *pattern, ...) PRINTF(2);
/* A notice with a fix. */
void note_problem(const Problem *problem);
/* The notes made since the last take. */
Notes notes_take(void);
