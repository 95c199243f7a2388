/* Sends notes and changes where they belong: to the person, the log file and the journal. */
#pragma once

#include "shim/call/call.h"

/* Tells the waiting notes and the changes to `command`, the call's or a copy, and forgets them. */
void announce(const Call *call, Command *command);
/* If there is a problem: tells it, in the journal too, and exits. */
void refuse_on(const Call *call, const Problem *problem);
/* Tells the waiting notes of a command. Without `may_print`, notices stay off this stderr. */
void announce_notes(const Settings *settings, bool may_print);
