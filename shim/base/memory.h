/* One arena a call, and the one growable array. Nothing is freed and nothing returns NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Zeroed memory that lives until exit. */
void *allocate(size_t size);

/* Drops every allocation. Only the fuzz targets, which are SANITIZED, may call it. */
void arena_reset(void);

#define NEW(type) ((type *)allocate(sizeof(type)))
#define LENGTH(array) (sizeof(array) / sizeof(__typeof__(*(array))))

/* A zero-initialised vector is empty. A zeroed slot always follows the last item. */
#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, capacity;                                                                    \
    }

void *vector_grow(void *items, size_t count, size_t *capacity, size_t extra, size_t item_size);

#define RESERVE(vector, extra)                                                                     \
    ((vector).at = vector_grow((void *)(vector).at, (vector).count, &(vector).capacity, (extra),   \
                               sizeof(__typeof__(*(vector).at))))

#define PUSH(vector, ...)                                                                          \
    do {                                                                                           \
        __typeof__(*(vector).at) pushed_ = __VA_ARGS__;                                            \
        RESERVE(vector, 1);                                                                        \
        (vector).at[(vector).count++] = pushed_;                                                   \
    } while (0)

/* Points `item` at each element in turn. `vector` is evaluated once. */
#define EACH(item, vector)                                                                         \
    for (__typeof__(*(vector).at) *item##_end, *item = __extension__({                             \
             __auto_type item##_whole = (vector);                                                  \
             item##_end = item##_whole.at ? item##_whole.at + item##_whole.count : NULL;           \
             item##_whole.at;                                                                      \
         });                                                                                       \
         item != item##_end; item++)

/* Appends all of another vector. */
#define EXTEND(vector, more)                                                                       \
    EACH (added_, more)                                                                            \
    PUSH(vector, *added_)

/* The first `result` that is neither NULL nor false, as `item` points at each element in turn. */
#define FIRST(item, vector, result)                                                                \
    __extension__({                                                                                \
        __auto_type item##_whole = (vector);                                                       \
        __auto_type item = item##_whole.at;                                                        \
        __typeof__(result) item##_found = 0;                                                       \
        for (; item##_whole.count-- && !item##_found; item++)                                      \
            item##_found = (result);                                                               \
        item##_found;                                                                              \
    })
/* A pointer to the first element that meets the condition, or NULL. */
#define FIND(item, vector, condition) FIRST(item, vector, (condition) ? item : NULL)
/* A new vector of all that meet it. */
#define FILTER(item, vector, condition)                                                            \
    __extension__({                                                                                \
        __typeof__((void)0, vector) item##_kept = {0};                                             \
        EACH (item, vector)                                                                        \
            if (condition)                                                                         \
                PUSH(item##_kept, *item);                                                          \
        item##_kept;                                                                               \
    })
/* Lets those macros read an array. */
#define ROWS(array) ((VECTOR(__typeof__(*(array)))){(array), LENGTH(array)})
