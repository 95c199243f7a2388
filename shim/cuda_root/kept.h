/*
 * Kept build directories. make and setuptools go by times alone, and would link objects of one
 * toolkit with those of the next. So each directory of objects is recorded with its release, and is
 * retired when another comes: its objects get a time older than any source.
 */
#pragma once

#include "shim/base/text.h"
#include "shim/base/version.h"

typedef struct {
    const char *build; /* the directory that the build was started in */
    const char *door;  /* that it uses; NULL for a view */
    Version release;
} Kept;

/* Records the directory of `object`. Returns how many other objects had to be retired first. */
size_t kept_record(Kept kept, const char *object);
/* Retires what another release left: in `kept.build`, or when that is NULL through `kept.door`. */
size_t kept_retire(Kept kept);
/* The directories in which builds were started. */
Strings kept_builds(void);
