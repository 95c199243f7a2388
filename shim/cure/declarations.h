/* Which header declares a name, for sources that relied on getting it by the way. */
#pragma once

typedef struct {
    const char *header;
    /*
     * Globs, with spaces between them. `names` count with their namespace or without; `words` are
     * too common for that, and would turn a misspelt variable into a second compile.
     */
    const char *names, *words;
} Declaration;

typedef struct {
    const char *namespaces;
    const Declaration *list; /* ends with one that has no header */
} Declarations;

extern const Declarations standard_library, thrust_library, cub_library, cuda_library,
    pytorch_library;

/* NULL when the library has no such name. */
const char *declaring_header(const Declarations *library, const char *name);
