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

#ifdef SANITIZED
/* A block for each allocation lets ASan see an overrun. */
void *allocate(size_t size)
{
    return new_block(size);
}
#else
void *allocate(size_t size)
{
    enum { CHUNK = 1 << 20 };
    /* A usual call fits in here, and so never asks the kernel for memory. */
    static alignas(max_align_t) char first_chunk[CHUNK];
    static char *next = first_chunk;
    static size_t left = CHUNK;

    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (size > CHUNK / 2)
        return new_block(size);
    if (size > left) {
        next = new_block(CHUNK);
        left = CHUNK;
    }
    left -= size;
    next += size;
    return next - size;
}
#endif

#ifdef SANITIZED
void arena_reset(void)
{
    while (blocks) {
        Block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
}
#endif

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
