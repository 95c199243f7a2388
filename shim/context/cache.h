/* Compiler caches: the one that `launcher` runs behind the shim, and one placed in front of it. */
#pragma once

#include "config/settings.h"

/* The program that `launcher` names; `*program` is NULL when there is none. */
Problem *launcher_find(const Settings *settings, const char **program);
/* Variables, as NAME=value, that let ccache hit although pip builds in a new directory each time.
 */
Strings launcher_variables(void);

/* The setting that makes ccache ask the shim what it would do, as NAME=value. */
const char *cache_check_variable(void);
/* The same for sccache, which can only be given the answer. Keeps what the user had there. */
const char *sccache_check_variable(const char *fingerprint);
bool cache_check_is_set(void);
/* Whether this call is the preprocessing from which an sccache in front makes its key. */
bool sccache_hashes_output(Strings arguments);
/* The name of a cache that ran this call without that check, or NULL. */
const char *unchecked_cache_in_front(void);
