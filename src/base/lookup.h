// A table from keys to numbers. A zeroed one is empty.
#pragma once

#include "base/alloc.h"
#include "base/ids.h"
#include "base/text.h"

typedef struct {
    Ids keys;
    int *values; // by the key's number
} Lookup;

// Where the key's value is, until another key is added. A new key starts with `first_value`.
static inline int *lookup_add(Lookup *lookup, uint64_t key, int first_value) {
    int known = lookup->keys.count;
    int index = ids_add(&lookup->keys, key);
    if (index == known)
        PUSH(lookup->values, known, first_value);
    return &lookup->values[index];
}

static inline void lookup_set(Lookup *lookup, uint64_t key, int value) {
    *lookup_add(lookup, key, value) = value;
}

// NONE for a key that was never added.
static inline int lookup_find(const Lookup *lookup, uint64_t key) {
    int index = lookup->values ? ids_find(&lookup->keys, key) : NONE;
    return index == NONE ? NONE : lookup->values[index];
}

static inline void lookup_free(Lookup *lookup) {
    ids_free(&lookup->keys);
    free(lookup->values);
    lookup->values = NULL;
}
