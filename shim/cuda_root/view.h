/* A view: a directory in NVIDIA's layout for one toolkit, whose bin/nvcc is the shim. */
#pragma once

#include "shim/toolkit/toolkit.h"

/*
 * Makes it if need be. It borrows what the toolkit lacks from the wheels in `site`, which may be
 * NULL. A toolkit whose files change gets a new view; old ones stay usable. Each install of the
 * shim has views of its own.
 */
Problem *view_prepare(const Toolkit *toolkit, const char *site, const char **view);
/* The real nvcc behind `root`; NULL when that is not a view. */
const char *view_nvcc(const char *root);
/* The release that it was made for, which its toolkit may no longer be. */
Version view_release(const char *view);
/* The site-packages that it borrows from, or NULL. */
const char *view_lender(const char *view);
/* The first header or library that a PyTorch extension needs and the view lacks, or NULL. */
const char *view_missing_part(const char *view);
/* Makes its runtime's headers new, so that what depends on them is rebuilt. */
void view_touch(const char *view);
/* Removes the views of every nvcc under `folder`. */
void views_remove_under(const char *folder);
