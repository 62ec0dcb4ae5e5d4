#include "base/names.h"

#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"

enum { FEWEST_SLOTS = 64 };

// FNV-1a.
uint32_t name_hash(const char *name) {
    uint32_t hash = 2166136261U;
    for (const char *letter = name; *letter; letter++)
        hash = (hash ^ (unsigned char)*letter) * 16777619U;
    return hash;
}

// The name's slot, or the empty one where it belongs.
static int *slot_of(const Names *names, const char *name) {
    size_t at = name_hash(name) % names->slot_count;
    while (names->slots[at] && strcmp(names->at[names->slots[at] - 1], name) != 0)
        at = (at + 1) % names->slot_count;
    return &names->slots[at];
}

static void make_room(Names *names) {
    free(names->slots);
    names->slot_count = MAX(FEWEST_SLOTS, 2 * names->slot_count);
    names->slots = NEW(int, names->slot_count);
    for (int i = 0; i < names->count; i++)
        *slot_of(names, names->at[i]) = i + 1;
}

int names_add(Names *names, const char *name) {
    if (2 * (size_t)names->count >= names->slot_count)
        make_room(names);
    int *slot = slot_of(names, name);
    if (!*slot) {
        PUSH(names->at, names->count, new_text("%s", name));
        *slot = names->count;
    }
    return *slot - 1;
}

void names_free(Names *names) {
    for (int i = 0; i < names->count; i++)
        free(names->at[i]);
    free(names->at);
    free(names->slots);
    *names = (Names){0};
}
