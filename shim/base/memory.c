#include "shim/base/memory.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct Block {
    struct Block *next;
    alignas(max_align_t) char bytes[];
} Block;

static Block *blocks;

static void *new_block(size_t size)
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

void *allocate(size_t size)
{
#ifndef SANITIZED /* where a block for each allocation lets ASan see an overrun */
    enum { CHUNK = 64 * 1024 };
    static char *next;
    static size_t left;
    size = roundup(size + !size, alignof(max_align_t));
    if (size < CHUNK / 8) {
        if (size > left)
            next = new_block(left = CHUNK);
        return next + (left -= size);
    }
#endif
    return new_block(size);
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
