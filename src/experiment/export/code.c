#include "experiment/export/code.h"

#include <stdarg.h>

enum { INDENT = 4 };

void put(Code *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(code->memo.out, "%*s", INDENT * code->depth, "");
    vfprintf(code->memo.out, format, arguments);
    fputc('\n', code->memo.out);
    va_end(arguments);
}

void open_block(Code *code, const char *head) {
    if (!*head)
        return;
    put(code, "%s {", head);
    code->depth++;
}

void close_block(Code *code, const char *head) {
    if (!*head)
        return;
    code->depth--;
    put(code, "}");
}
