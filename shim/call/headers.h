/* One toolkit for each build: checks the CUDA headers that a command names against its compiler. */
#pragma once

#include "shim/call/plan.h"

/* May move the selection to the front door's toolkit, when that is the same release. */
Problem *agree_with_headers(Plan *plan);
