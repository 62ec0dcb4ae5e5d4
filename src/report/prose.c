#include "report/prose.h"

#include <stdarg.h>
#include <string.h>

enum { WIDTH = 88 };

// A number stays on the same line as its unit.
static size_t word_length(const char *text) {
    size_t length = strcspn(text, " ");
    if (length == 0 || !strchr("0123456789", text[length - 1]) || !text[length])
        return length;
    size_t next = strcspn(text + length + 1, " ");
    return next <= strlen("MiB,") ? length + 1 + next : length;
}

void say(FILE *out, int indent, const char *format, ...) {
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    int column = 0;
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)word_length(word);
        if (column > 0 && column + 1 + length > WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", column > 0 ? 1 : indent, "", length, word);
        word += length;
    }
    fputc('\n', out);
}
