#pragma once

#include "shim/base/base.h"

#include <jansson.h>

/* A copy of an object's string member; empty when there is none. */
static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return CONCAT(text ? text : "");
}
