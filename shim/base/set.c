#include "shim/base/set.h"

/* Where the item is, or else where it belongs. */
static const char **slot_of(const Set *set, const char *item)
{
    size_t slot = hash_of((Strings){&item, 1}) % set->size;
    while (set->slots[slot] && !same(set->slots[slot], item))
        slot = (slot + 1) % set->size;
    return set->slots + slot;
}

Set set_of(Strings items)
{
    Set set = {0};
    EACH (item, items)
        set_add(&set, *item);
    return set;
}

bool set_has(const Set *set, const char *item)
{
    return set->size && *slot_of(set, item);
}

bool set_add(Set *set, const char *item)
{
    if (set_has(set, item))
        return false;
    if (2 * set->items.count >= set->size) {
        set->size = 2 * set->size + 15;
        set->slots = (const char **)allocate(set->size * sizeof *set->slots);
        EACH (held, set->items)
            *slot_of(set, *held) = *held;
    }
    PUSH(set->items, item);
    *slot_of(set, item) = item;
    return true;
}
