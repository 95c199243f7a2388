#include "shim/base/memory.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Block {
    struct Block *next;
    alignas(max_align_t) char bytes[];
} Block;

static Block *blocks;

void *allocate(size_t size)
{
    Block *block = calloc(1, sizeof *block + size);
    if (!block) {
        fputs("nvcc-shim: out of memory\n", stderr);
        exit(1);
    }
    block->next = blocks;
    blocks = block;
    return block->bytes;
}

void arena_reset(void)
{
    while (blocks) {
        Block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
}

void *vector_grow(void *items, size_t count, size_t *capacity, size_t extra, size_t item_size)
{
    if (items && count + extra < *capacity)
        return items;
    *capacity = 2 * count + extra + 4;
    void *larger = allocate(*capacity * item_size);
    if (items)
        memcpy(larger, items, count * item_size);
    return larger;
}
