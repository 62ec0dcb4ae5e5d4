// Text written through a FILE into memory.
#pragma once

#include <stdio.h>

#include "base/alloc.h"

typedef struct {
    FILE *out;
    char *text;
    size_t size;
} Memo;

static inline FILE *memo_open(Memo *memo) {
    return memo->out = must_exist(open_memstream(&memo->text, &memo->size));
}

// Free the text.
static inline char *memo_close(Memo *memo) {
    return must_exist(fclose(memo->out) == 0 ? memo->text : NULL);
}
