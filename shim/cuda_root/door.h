/*
 * The front door: the install folder that stands first on PATH. Build systems take it for the CUDA
 * root, so its include and lib64 lead through one link, `view`, to the view of one toolkit.
 */
#pragma once

#include "shim/base/report.h"
#include "shim/system/process.h"
#include "shim/toolkit/toolkit.h"

bool is_door(const char *root);
/* The door that this program was installed in, or NULL. */
const char *own_door(void);
/* The real nvcc of the toolkit that it shows, or NULL. */
const char *door_nvcc(const char *door);
bool door_is_named(const char *door, const char *include_folder);
/* The refusal of a compile whose headers would come from another toolkit than its compiler. */
Problem *door_mismatch(const char *door, const Toolkit *selected);

/* Moves it, unless a living build holds it on another toolkit. `holder`, if any, then holds it. */
Problem *door_show(const char *door, const Toolkit *toolkit, const Process *holder);
