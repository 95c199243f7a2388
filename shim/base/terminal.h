/* Lets a child whose output is held back still see a terminal, so that it keeps its colours. */
#pragma once

#include <sys/types.h>

typedef struct {
    int descriptor; /* for the child to write to */
    int done;
    pid_t copier;
} Terminal;

/*
 * What is written to it ends up in `capture`. It is `capture` itself unless stderr is a terminal.
 */
Terminal terminal_into(int capture);
/* Returns once all has arrived. */
void terminal_close(Terminal terminal);
