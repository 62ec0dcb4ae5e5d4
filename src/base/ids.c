#include "base/ids.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/text.h"

enum { FEWEST_SLOTS = 64 };

static uint64_t mix(uint64_t value) {
    value = (value ^ value >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    return value ^ value >> 29;
}

// The key's slot, or the empty one where it belongs.
static int *slot_of(const Ids *ids, uint64_t key) {
    size_t at = mix(mix(key)) & (ids->slot_count - 1);
    while (ids->slots[at] && ids->keys[ids->slots[at] - 1] != key)
        at = (at + 1) & (ids->slot_count - 1);
    return &ids->slots[at];
}

int ids_add(Ids *ids, uint64_t key) {
    if (2 * (size_t)ids->count >= ids->slot_count) {
        free(ids->slots);
        ids->slot_count = MAX(FEWEST_SLOTS, 2 * ids->slot_count);
        ids->slots = NEW(int, ids->slot_count);
        for (int i = 0; i < ids->count; i++)
            *slot_of(ids, ids->keys[i]) = i + 1;
    }
    int *slot = slot_of(ids, key);
    if (!*slot) {
        PUSH(ids->keys, ids->count, key);
        *slot = ids->count;
    }
    return *slot - 1;
}

int ids_find(const Ids *ids, uint64_t key) {
    return ids->count > 0 ? *slot_of(ids, key) - 1 : NONE;
}

void ids_free(Ids *ids) {
    free(ids->keys);
    free(ids->slots);
    *ids = (Ids){0};
}

uint64_t key_of_bytes(const void *bytes, size_t size) {
    uint64_t key = size;
    for (size_t at = 0; at < size; at += sizeof key) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, MIN(sizeof word, size - at));
        key = mix(mix(key) + word);
    }
    return key;
}
