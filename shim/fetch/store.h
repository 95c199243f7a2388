/*
 * Where fetched things live. Each is made in a directory of its own under store/, where nothing
 * looks for it, and counts as installed only once a link under toolkits/ or compilers/ points to
 * it.
 */
#pragma once

#include "shim/base/base.h"

/* Waits for other fetches, then clears away what an interrupted one left. Held until exit. */
Problem *store_lock(void);
/* A path for a new entry, which does not exist yet. */
const char *store_draft(const char *name);
/*
 * Makes `link` lead to the draft, in place of any earlier entry. That one stays, for the builds
 * that name it.
 */
Problem *store_publish(const char *link, const char *draft);
/* Deletes its entry and the earlier ones. False when `link` is not one that store_publish made. */
bool store_withdraw(const char *link);
/* Deletes every entry that was never published, or is withdrawn. */
void store_sweep(void);

/* Keeps downloads until a fetch has succeeded, so that one that was cut off can go on. */
const char *store_downloads(void);
