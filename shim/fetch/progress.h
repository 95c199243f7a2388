/* Runs a registry's client, and shows our own progress in place of its chatter. */
#pragma once

#include "shim/base/base.h"

/* As child_ask. A terminal meanwhile shows the time, and how much has arrived in the store. */
Outcome progress_ask(Child child);
/* The line of a client's output that best says why it failed. */
const char *failure_line(const Outcome *outcome);

/* What the files under a directory take. */
long long bytes_on_disk(const char *folder);
