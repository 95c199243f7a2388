/* The journal: every change and refusal, kept because pip hides a successful build's output. */
#pragma once

#include "shim/base/text.h"

#include <time.h>

typedef struct {
    time_t when;
    const char *subject, *text;
} JournalEntry;

typedef VECTOR(JournalEntry) Journal;

/* Never fails a build. `subject` is the file that was compiled, or the directory. */
void journal_append(const char *subject, Strings lines);
/* Oldest first. */
Journal journal_read(void);
