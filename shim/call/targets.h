/* Gathers what the rules for targets need to know, and applies them. */
#pragma once

#include "shim/call/call.h"

Problem *settle_targets(Call *call);
