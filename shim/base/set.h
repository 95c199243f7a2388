/* Strings, each at most once, with a look-up that does not grow with their number. */
#pragma once

#include "shim/base/text.h"

typedef struct {
    Strings items; /* in the order of adding */
    const char **slots;
    size_t size;
} Set;

Set set_of(Strings items);
bool set_has(const Set *set, const char *item);
/* False when it was there already. */
bool set_add(Set *set, const char *item);
