/* Lets a child whose output is held back or copied still see a terminal, so that it keeps its
 * colours. */
#pragma once

#include "shim/base/child.h"

/* Whether stdout and stderr go to one place, as under ninja; one capture keeps their order. */
bool streams_are_one(void);
/* As child_run. Where stderr is a terminal, the child writes to `errors` through one of its own. */
Outcome terminal_run(Child child);
/*
 * As child_run. What the child writes to stderr appears there as usual, and also goes to `copy`.
 * `status_text` gives a line, or NULL: a terminal shows it below that output, and a log each
 * minute.
 */
Outcome terminal_relay(Child child, int copy, const char *(*status_text)(void));
