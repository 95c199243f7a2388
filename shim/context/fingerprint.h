/* All that decides what the shim makes of a command, for the key of a cache in front of it. */
#pragma once

#include "shim/context/context.h"

const char *fingerprint(const Context *context);
