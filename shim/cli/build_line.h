/* The command that `run` is given: what really builds in it, and what it says about the toolkit. */
#pragma once

#include "shim/context/environment.h"

typedef struct {
    Strings words;
    size_t program;     /* the word that builds, past `env`, `nice` and their like */
    size_t assignments; /* where more variables may go for the last `env`; 0 when there is none */
    const char *named;  /* a toolkit among the program's words, or NULL */
    const char *folder; /* that make, ninja or cmake builds in; else the working one */
} BuildLine;

/* The variables that the line sets or unsets apply to this process too. */
BuildLine build_line_read(Strings words);
/* From the program on. */
Strings build_line_command(const BuildLine *line);
/* The words to run: each toolkit that they name is the view, and no `env` undoes a variable. */
Strings build_line_pointed(const BuildLine *line, const Context *context, Environment *environment);
