// Allocation that cannot return NULL: running out of memory ends the program with a message.
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "base/error.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

// For a table with a row for each member of an enum, and an empty row after them.
#define ONE_ROW_EACH(table, count) \
    _Static_assert(COUNT_OF(table) == (count) + 1, #table " lacks a row")

// Zeroed room for `count` items.
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
#define NEW(type, count) ((type *)allocate((size_t)(count), sizeof(type)))

// The same, with every number set to NONE.
__attribute__((returns_nonnull)) int *list_of_none(int count);
__attribute__((returns_nonnull)) void *duplicate(const void *items, int count, size_t size);

// Room for one more item in an array that only ever grew through this function, or came from
// duplicate().
__attribute__((returns_nonnull)) void *grow(void *items, size_t count, size_t size);
#define PUSH(items, count, item)                                   \
    do {                                                           \
        (items) = grow((items), (size_t)(count), sizeof *(items)); \
        (items)[(count)] = (item);                                 \
        (count)++;                                                 \
    } while (0)

PRINTF_LIKE(1) __attribute__((returns_nonnull)) char *new_text(const char *format, ...);

// Passes on what a library allocated.
__attribute__((returns_nonnull)) void *must_exist(void *memory);
