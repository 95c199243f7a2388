/* The part of a context that the code of its outputs depends on, and when a record's differs. */
#pragma once

#include "shim/build/record.h"
#include "shim/context/context.h"

/* `uses_cuda` is false for C++ that names neither CUDA nor PyTorch. A toolkit must be selected. */
Decision decision_of(const Context *context, Driver driver, bool uses_cuda);
/* The part that also holds for a compiler that only reads a CUDA root of that release. */
Decision decision_of_root(const Context *context, const char *release);

/* By their reach: from CHANGED_TORCH on, compilers that the shim does not see are affected too. */
typedef enum { UNCHANGED, CHANGED_SETTINGS, CHANGED_HOST, CHANGED_TORCH, CHANGED_TOOLKIT } Changed;

Changed decision_change(const Context *context, const Record *record);
bool decision_torch_differs(const Context *context, const Record *record);
/* Why outputs are out of date, in words. */
const char *decision_cause(const Context *context, const Record *record);

/*
 * Before a build tool looks at its outputs, has those rebuilt that another decision made: in builds
 * that were started in `directory`, or with `below` anywhere under it.
 */
void decision_outdate(const Context *context, const char *directory, bool below);

/* A digest of the settings that change the code of one driver, or with DRIVER_NVCC of both. */
const char *settings_digest(const Settings *settings, Driver driver);
/* Changes with the release of the PyTorch in that directory. */
const char *torch_id(const char *directory);
