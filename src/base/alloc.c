#include "base/alloc.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

void *must_exist(void *memory) {
    if (!memory) {
        tell("out of memory");
        exit(EXIT_FAILED);
    }
    return memory;
}

// Replaying a long recording spends a quarter of its time on page faults, unless its arrays have
// huge pages. It is only a hint, so a refusal does not matter.
void *allocate(size_t count, size_t size) {
    char *memory = must_exist(calloc(count ? count : 1, size));
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (count * size > 4 * HUGE_PAGE)
        madvise(memory + skipped, count * size - skipped, MADV_HUGEPAGE);
    return memory;
}

int *list_of_none(int count) {
    return memset(NEW(int, count), 0xFF, (size_t)count * sizeof(int));
}

void *duplicate(const void *items, int count, size_t size) {
    size_t room = 1;
    while (room < (size_t)count)
        room *= 2;
    void *copy = allocate(room, size);
    return count > 0 ? memcpy(copy, items, (size_t)count * size) : copy;
}

void *grow(void *items, size_t count, size_t size) {
    // The capacity is the next power of two, so nobody has to store it.
    bool full = (count & (count - 1)) == 0;
    return full ? must_exist(reallocarray(items, count ? 2 * count : 1, size)) : items;
}

char *new_text(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_exist(length < 0 ? NULL : text);
}
