/* Sends a call's notes and changes where they belong: stderr, the log file and the journal. */
#pragma once

#include "shim/call/plan.h"

/* Tells what has not been told yet. */
void announce(Plan *plan);
/* If there is a problem: tells it, in the journal too, and exits. */
void refuse_on(Plan *plan, const Problem *problem);
/* Tells the waiting notes. In the journal they stand under `subject`, after `headline` if any. */
void announce_notes(const Settings *settings, bool with_notices, const char *subject,
                    const char *headline);
