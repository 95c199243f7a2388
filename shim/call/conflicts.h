/* What a compile or a link does about outputs that another decision made. */
#pragma once

#include "shim/call/call.h"

/* Has them rebuilt, or refuses. `directory` is the one that the call writes to. */
Problem *settle_conflicts(const Call *call, Records records, const char *directory);
