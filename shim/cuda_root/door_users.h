/* Which builds are using the front door, and whether it has moved under one. */
#pragma once

#include "shim/build/record.h"

/* Whether this call's build holds it. */
bool door_is_held(const char *door);
/* Holds it for as long as this call's build lives. */
void door_hold(const char *door);
/* Whether this call's make gives it to g++ as the CUDA root, though the call does not name it. */
bool door_is_makes_root(const char *door);
/* A living build or compile other than this call's, in words; else NULL. */
const char *door_other_user(const char *door);

/* Has the outputs rebuilt that were made through it with another release, and notes the time. */
void door_has_moved(const char *door, const char *release);
/* Whether something else has moved the door since this call's build began. */
bool door_moved_under_build(const char *door);
