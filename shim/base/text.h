/* Strings and lists of strings. Results live in the arena. */
#pragma once

#include "shim/base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#define PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

typedef VECTOR(const char *) Strings;
typedef VECTOR(char) Text;

#define STRINGS(...) strings_from((const char *const[]){__VA_ARGS__, NULL})
Strings strings_from(const char *const *until_null);
void strings_extend(Strings *list, Strings more);
void strings_add_once(Strings *list, const char *item);
bool strings_have(Strings list, const char *item);
/* Leaves out empty pieces. NULL gives an empty list. */
Strings split(const char *text, const char *separators);
/* Those that lie one after another, each ended by a NUL. */
Strings split_at_nuls(const char *bytes, size_t size);
const char *join(Strings list, const char *separator);

void text_add(Text *text, const char *bytes, size_t size);
void text_append(Text *text, const char *string);
const char *text_string(Text text);

#define CONCAT(...) concat((const char *const[]){__VA_ARGS__, NULL})
const char *concat(const char *const *until_null);
const char *format(const char *pattern, ...) PRINTF(1);
const char *format_list(const char *pattern, va_list values);
char *slice(const char *start, size_t size);
/* The text up to the first of these characters. Passes NULL on. */
const char *before_any(const char *text, const char *characters);
const char *trim(const char *text);
const char *lower(const char *text);
const char *replace_all(const char *text, const char *from, const char *to);

/* Equal, where NULL equals only NULL. */
bool same(const char *a, const char *b);
/* What follows `prefix` at the start of `text`, or NULL. */
const char *after_prefix(const char *text, const char *prefix);
/* What follows the first `marker` in `text`, or NULL. Passes NULL on. */
const char *after_marker(const char *text, const char *marker);
bool ends_with(const char *text, const char *suffix);
bool only_holds(const char *text, const char *characters);
/* `patterns` are globs with spaces between them. */
bool matches_any(const char *text, const char *patterns);
/* Reads up to nine digits and moves past them; -1 when there are none, or more. */
int take_number(const char **cursor);
/* The number that follows the first `marker` in `text`, which may be NULL; else -1. */
int number_after(const char *text, const char *marker);
uint64_t hash_of(Strings parts);
/* Sixteen hex digits. It names cache entries and spots damage; it is not for secrets. */
const char *digest(Strings parts);

/* An environment variable, NULL when unset or empty. */
const char *variable(const char *name);

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
