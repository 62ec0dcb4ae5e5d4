// Small string helpers. A "word list" is an array of strings that ends with NULL.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/error.h"

enum { NONE = -1 }; // no such index

// Short text returned by value, so that it can go straight into printf.
typedef struct {
    char text[48];
} Label;

PRINTF_LIKE(1) Label label(const char *format, ...);

// vsnprintf, but text that does not fit is cut between letters.
void format_into(char *buffer, size_t size, const char *format, va_list arguments);

// Adds to the text in a buffer, and stops at the buffer's end.
PRINTF_LIKE(3) void append(char *buffer, size_t size, const char *format, ...);
#define APPEND(array, ...) append(array, sizeof(array), __VA_ARGS__)
#define SET_TEXT(array, ...) append(emptied(array), sizeof(array), __VA_ARGS__)

static inline char *emptied(char *text) {
    text[0] = '\0';
    return text;
}

// These work in place.
char *skip_bom(char *text);
char *trim(char *text);
// Cuts off a list's next item, at a comma that is within none of these brackets, and trims it.
// `rest` becomes NULL after the last.
char *take_item(char **rest, const char *opening, const char *closing);
char *unquote(char *text);

bool starts_with(const char *text, const char *start);
const char *plural(long count);
bool is_utf8(const char *text);
// Writes up to four bytes, and gives their end.
char *put_utf8(char *to, unsigned long letter);

// The index of `word` in any letter case, or NONE.
int find_word(const char *const *words, const char *word);

// Finds `word`, or fails with one that is near it. `what` names the kind of word, such as "key".
bool choose_word(const char *const *words, const char *word, const char *what, int *index,
                 Error *error);

// A table whose rows each hold a name serves as a word list too: `first` is the first row's name,
// and `stride` the size of a row, or 0 for a plain list. A row with no name ends it.
#define NAMES_IN(table) .words = &(table)[0].name, .stride = sizeof *(table)
const char *word_at(const char *const *first, size_t stride, int index);
bool choose_row(const char *const *first, size_t stride, const char *word, const char *what,
                int *index, Error *error);
