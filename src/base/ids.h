// Numbers keys from 0, in the order in which they are first seen. A zeroed table is empty.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t *keys; // by number
    int count;
    int *slots; // a hash table of numbers + 1
    size_t slot_count;
} Ids;

// A new key gets the number that `count` had before.
int ids_add(Ids *ids, uint64_t key);
// NONE for a key that was never added.
int ids_find(const Ids *ids, uint64_t key);
void ids_free(Ids *ids);

static inline uint64_t key_of_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

// A key that stands for these bytes. With 64 bits, two contents practically never share one.
uint64_t key_of_bytes(const void *bytes, size_t size);
