// Lines of generated code, indented by the blocks that they are in.
#pragma once

#include "base/memo.h"

typedef struct {
    Memo memo;
    int depth;
} Code;

PRINTF_LIKE(2) void put(Code *code, const char *format, ...);

// "HEAD {" and "}". With an empty head they write nothing, so that a loop or a test can be left
// out.
void open_block(Code *code, const char *head);
void close_block(Code *code, const char *head);
