/* What a build has been told, so that it hears each notice once and where a person can see it. */
#pragma once

#include "shim/base/text.h"

/* The `run` above this call, or NULL. */
const char *told_living_run(void);
/* Whether it will print the notices, since this stderr may be hidden. */
bool told_by_run(const char *run);
/* Those of `texts` that this build has not had yet, which it now has. */
Strings told_first_time(const char *run, Strings texts);

/* Makes this process the `run` of all that it starts. */
void told_begin_run(void);
/* The notices that were left for it to print. */
Strings told_end_run(void);
