/* Compiles a failed command again with the edits that its errors call for. */
#pragma once

#include "shim/cure/edit.h"

typedef struct {
    Outcome outcome;
    Text output, errors; /* where the caller gave both one stream, `errors` holds both in order */
    Text gist;           /* of the errors of a failure */
} Attempt;

typedef struct {
    Attempt (*compile)(Command *command, void *context);
    void *context;
    CurePaths paths;
    bool only_half_macros;
} Recompiler;

/* One change that made an error go away. */
typedef struct {
    Command *command; /* as it was last tried */
    Match match;
    Change change;
} Remedy;

typedef struct {
    Attempt shown; /* the success, or else the try with the errors that are left */
    VECTOR(Remedy) remedies;
} Treatment;

/* `first` is how the command ended as it was asked. The command stays as it is. */
Treatment treat(const Command *command, Attempt first, const Recompiler *recompiler);
/* The C++ standard that the command was compiled with in the end. */
int standard_after(const Command *command, const Treatment *treatment);
/* The first known failure in a try's errors, or NULL. */
const Cure *cure_to_advise(const Command *command, const Attempt *attempt, const CurePaths *paths);
