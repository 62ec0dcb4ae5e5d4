#include "base/printable.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static bool continues_a_letter(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static int bytes_promised(char first) {
    int ones = __builtin_clz(~((unsigned)(unsigned char)first << 24));
    return ones == 0 ? 1 : ones >= 2 && ones <= 4 ? ones : 0;
}

static bool is_printable(uint32_t letter) {
    // Controls, line separators, direction marks, surrogates, and what XML forbids.
    static const uint32_t barred[][2] = {{0, 0x1F},        {0x7F, 0x9F},     {0x2028, 0x202E},
                                         {0x2066, 0x2069}, {0xD800, 0xDFFF}, {0xFFFE, 0xFFFF}};
    for (size_t i = 0; i < sizeof barred / sizeof *barred; i++)
        if (letter >= barred[i][0] && letter <= barred[i][1])
            return false;
    return letter <= 0x10FFFF;
}

// The bytes in the first letter, or 0 if it is broken or not printable.
static int printable_length(const char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = bytes_promised(*text);
    uint32_t letter = (unsigned char)*text & (length > 1 ? 0x7FU >> length : 0x7FU);
    for (int i = 1; i < length; i++) {
        if (!continues_a_letter(text[i]))
            return 0;
        letter = letter << 6 | ((unsigned char)text[i] & 0x3FU);
    }
    return letter >= least[length] && is_printable(letter) ? length : 0;
}

char *make_printable(char *text) {
    for (char *at = text; *at;) {
        bool is_plain = *at >= ' ' && *at <= '~'; // as nearly all is
        int length = is_plain ? 1 : printable_length(at);
        if (length == 0)
            *at = isspace((unsigned char)*at) ? ' ' : '?';
        at += length ? length : 1;
    }
    return text;
}

int cut_letter_length(const char *text) {
    int promised = bytes_promised(*text);
    int length = 1;
    while (length < promised && continues_a_letter(text[length]))
        length++;
    return length < promised ? length : 0;
}

size_t whole_letters(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    size_t last = length;
    while (last > 0 && continues_a_letter(text[--last])) {
    }
    return length > 0 && last + (size_t)bytes_promised(text[last]) > length ? last : length;
}
