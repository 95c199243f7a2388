/* All that decides what the shim makes of a command, for the key of a cache in front of it. */
#pragma once

#include "config/settings.h"
#include "shim/toolkit/toolkit.h"

const char *fingerprint(const Settings *settings, const Toolkit *toolkit);
