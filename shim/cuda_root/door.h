/*
 * The front door: the install directory that stands first on PATH. Build systems take it for the
 * CUDA root, so its include and lib64 lead through one link, `view`, to the view of one toolkit.
 */
#pragma once

#include "shim/toolkit/toolkit.h"

bool is_door(const char *root);
/* The door that this program was installed in, or NULL. */
const char *own_door(void);
/* The view that it shows, or NULL. */
const char *door_view(const char *door);
/* Whether the path, however it is spelled, is or lies in the door's include or lib64. */
bool door_is_named(const char *door, const char *path);

/* Moves it, unless a build is using it. A setup.py that asks then holds it. `site` may be NULL. */
Problem *door_show(const char *door, const Toolkit *toolkit, const char *site);
/* A build's first use of it, which takes a hold. Refuses when it shows another release. */
Problem *door_enter(const char *door, const Toolkit *toolkit, const char *site);
/* That refusal alone, which changes nothing. */
Problem *door_check(const char *door, const Toolkit *toolkit);
