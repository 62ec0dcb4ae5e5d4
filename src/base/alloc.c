#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>

void *must_exist(void *memory) {
    if (!memory) {
        tell("out of memory");
        exit(EXIT_FAILED);
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return must_exist(calloc(count ? count : 1, size));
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
