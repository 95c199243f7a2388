/* Runs a plan: by exec, or by waiting when a failure may be retried without the half macros. */
#pragma once

#include "shim/call/plan.h"

noreturn void launch(Plan *plan);
