/* Compiler caches: the one that `launcher` runs behind the shim, and one placed in front of it. */
#pragma once

#include "config/settings.h"

/* The program that `launcher` names; `*program` is NULL when there is none. */
Problem *launcher_find(const Settings *settings, const char **program);
/* As NAME=value: what lets ccache hit although pip builds in a new directory each time. */
Strings launcher_variables(void);

/*
 * A ccache in front cannot see the decision, and on a hit the shim would never run. So when ccache
 * asks for the preprocessed source, this exits with a failure. ccache then stores nothing and
 * becomes the shim, and in that call `*ccache` is the program, to be run behind the shim. Else it
 * is NULL.
 */
Problem *ccache_move_behind(Strings arguments, const char **ccache);

/* As NAME=value, or NAME to unset: what a whole build needs for a cache in front of the shim. */
Strings cache_variables(const char *fingerprint);
/* Whether this call is the preprocessing from which an sccache in front makes its key. */
bool sccache_hashes_output(Strings arguments);
