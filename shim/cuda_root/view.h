/* A view: a folder in NVIDIA's layout for one toolkit, whose bin/nvcc is the shim. */
#pragma once

#include "shim/base/report.h"
#include "shim/toolkit/toolkit.h"

#define VIEWS_FOLDER "views"

/* Makes it if need be. A toolkit whose files change gets a new view; old ones stay usable. */
Problem *view_prepare(const Toolkit *toolkit, const char **view);
/* The real nvcc behind `root`; NULL when that is not a view. */
const char *view_nvcc(const char *root);
/* Refuses a view whose toolkit has since become another release. */
Problem *view_check(const char *view, const Toolkit *toolkit);
/* Removes the views of every nvcc under `folder`. */
void views_remove_under(const char *folder);
