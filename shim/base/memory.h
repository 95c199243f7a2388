/* One arena a call, and the one growable array. Nothing is freed and nothing returns NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Zeroed memory that lives until exit. */
void *allocate(size_t size);

/* Drops every allocation. Only fuzz targets run long enough to need it. */
void arena_reset(void);

#define NEW(type) ((type *)allocate(sizeof(type)))
#define LENGTH(array) (sizeof(array) / sizeof *(array))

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
             __auto_type item##_all = (vector);                                                    \
             item##_end = item##_all.at ? item##_all.at + item##_all.count : NULL;                 \
             item##_all.at;                                                                        \
         });                                                                                       \
         item != item##_end; item++)
