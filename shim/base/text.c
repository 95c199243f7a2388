#include "shim/base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

Strings strings_from(const char *const *until_null)
{
    Strings list = {0};
    while (*until_null)
        PUSH(list, *until_null++);
    return list;
}

void strings_extend(Strings *list, Strings more)
{
    RESERVE(*list, more.count);
    EXTEND(*list, more);
}

void strings_add_once(Strings *list, const char *item)
{
    if (!strings_have(*list, item))
        PUSH(*list, item);
}

bool strings_have(Strings list, const char *item)
{
    return FIND(held, list, same(*held, item));
}

Strings split(const char *text, const char *separators)
{
    Strings pieces = {0};
    while (text && *(text += strspn(text, separators))) {
        size_t size = strcspn(text, separators);
        PUSH(pieces, slice(text, size));
        text += size;
    }
    return pieces;
}

Strings split_at_nuls(const char *bytes, size_t size)
{
    Strings pieces = {0};
    for (size_t at = 0; at < size; at += strlen(bytes + at) + 1)
        PUSH(pieces, bytes + at);
    return pieces;
}

const char *join(Strings list, const char *separator)
{
    Text text = {0};
    EACH (item, list) {
        if (item != list.at)
            text_append(&text, separator);
        text_append(&text, *item);
    }
    return text_string(text);
}

void text_add(Text *text, const char *bytes, size_t size)
{
    RESERVE(*text, size);
    memcpy(text->at + text->count, bytes, size);
    text->count += size;
}

void text_append(Text *text, const char *string)
{
    text_add(text, string, strlen(string));
}

const char *text_string(Text text)
{
    return text.at ? text.at : "";
}

const char *concat(const char *const *until_null)
{
    size_t size = 1;
    for (const char *const *part = until_null; *part; part++)
        size += strlen(*part);
    char *whole = allocate(size), *end = whole;
    while (*until_null)
        end = stpcpy(end, *until_null++);
    return whole;
}

const char *format_list(const char *pattern, va_list values)
{
    va_list again;
    va_copy(again, values);
    int size = vsnprintf(NULL, 0, pattern, again);
    va_end(again);
    char *text = allocate((size_t)size + 1);
    vsnprintf(text, (size_t)size + 1, pattern, values);
    return text;
}

const char *format(const char *pattern, ...)
{
    va_list values;
    va_start(values, pattern);
    const char *text = format_list(pattern, values);
    va_end(values);
    return text;
}

char *slice(const char *start, size_t size)
{
    return memcpy(allocate(size + 1), start, size);
}

const char *before_any(const char *text, const char *characters)
{
    return text ? slice(text, strcspn(text, characters)) : NULL;
}

const char *trim(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t size = strlen(text);
    while (size && isspace((unsigned char)text[size - 1]))
        size--;
    return slice(text, size);
}

const char *lower(const char *text)
{
    char *copy = slice(text, strlen(text));
    for (char *c = copy; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return copy;
}

const char *replace_all(const char *text, const char *from, const char *to)
{
    Text result = {0};
    for (const char *found; (found = strstr(text, from)); text = found + strlen(from)) {
        text_add(&result, text, (size_t)(found - text));
        text_append(&result, to);
    }
    return result.at ? CONCAT(result.at, text) : text;
}

bool same(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

const char *after_prefix(const char *text, const char *prefix)
{
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

const char *after_marker(const char *text, const char *marker)
{
    const char *found = text ? strstr(text, marker) : NULL;
    return found ? found + strlen(marker) : NULL;
}

bool ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(text), suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

bool only_holds(const char *text, const char *characters)
{
    return !text[strspn(text, characters)];
}

bool matches_any(const char *text, const char *patterns)
{
    for (const char *end; *patterns; patterns = end + (*end == ' ')) {
        end = strchrnul(patterns, ' ');
        if (fnmatch(strndupa(patterns, (size_t)(end - patterns)), text, 0) == 0)
            return true;
    }
    return false;
}

int take_number(const char **cursor)
{
    int number = 0, digits = 0;
    for (; **cursor >= '0' && **cursor <= '9'; ++*cursor)
        if (++digits <= 9)
            number = number * 10 + (**cursor - '0');
    return digits && digits <= 9 ? number : -1;
}

int number_after(const char *text, const char *marker)
{
    text = after_marker(text, marker);
    text = text ? text + strspn(text, " \t") : "";
    return take_number(&text);
}

/* FNV-1a, over each part and its NUL. */
uint64_t hash_of(Strings parts)
{
    uint64_t hash = 0xcbf29ce484222325;
    EACH (part, parts) {
        const char *c = *part;
        do
            hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
        while (*c++);
    }
    return hash;
}

const char *digest(Strings parts)
{
    uint64_t hash = hash_of(parts);
    char *hex = allocate(17);
    for (int i = 0; i < 16; i++, hash >>= 4)
        hex[i] = "0123456789abcdef"[hash & 15];
    return hex;
}

const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}
