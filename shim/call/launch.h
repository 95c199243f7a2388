/* Runs a call: by exec, or by waiting when a failure may have a cure. */
#pragma once

#include "shim/call/call.h"

noreturn void launch(const Call *call);
