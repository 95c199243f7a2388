/* Finds the table's rows in diagnostics. */
#pragma once

#include "shim/cure/table.h"

typedef struct {
    const Cure *cure;
    const char *subject; /* the name, header, option or library that is missing; or "" */
    const char *line;    /* the first diagnostic that showed it */
    const char *file;    /* where that was; or "" */
} Match;

/* In the order of the output, and each row and subject once. */
typedef VECTOR(Match) Matches;

typedef struct {
    unsigned circumstances;
    Cures cures; /* read with the first diagnostic */
    Matches matches;
    Strings seen; /* the names of the rows whose `after` has come */
} Matcher;

/* NULL when none of the cure's headers declares it. */
const char *declaring_header(const Cure *cure, const char *name);
/* The row that a diagnostic belongs to, or NULL. Memory grows only with new matches. */
const Cure *matcher_take(Matcher *matcher, const Diagnostic *diagnostic);
Matches matches_in(Text output, unsigned circumstances);
/* Of an output too long to match again and again: its first errors, and its end. */
Text gist_of(Text output);
