// The tokens of JSON as PyTorch's profiler has written it. It pastes names and numbers in as they
// are, so its files have held inf, empty values, and strings with raw control characters,
// backslashes and quotes. No library reads those. Valid JSON reads here as it does anywhere.
#pragma once

#include <string.h>

#include "recording/import/input.h"

// Where a token stands, which says what may follow it.
typedef enum { AS_KEY, IN_OBJECT, IN_LIST } JsonPlace;

enum { JSON_END = -1, LONGEST_MEMBER = 1 << 16 };

// What does not fit is left out.
typedef struct {
    size_t length;
    char text[LONGEST_MEMBER];
} JsonToken;

typedef struct {
    Input *input;
    Error *error;
    unsigned char *buffer, *at, *end;
    bool has_failed; // `error` says why, and the text ends there
    int flaws;       // values that are not valid JSON
} JsonText;

static inline bool is_word(const void *bytes, size_t length, const char *word) {
    return length == strlen(word) && memcmp(bytes, word, length) == 0;
}

// The input is at its first piece.
JsonText json_text_open(Input *input, Error *error);
void json_text_close(JsonText *json);

// The next character that is no space, or JSON_END.
int json_peek(JsonText *json);
// Passes over that character, if it is this one.
bool json_take(JsonText *json, int wanted);
// Adds a string or a number to `token`, which may be NULL. Any other word adds nothing.
void json_scalar(JsonText *json, JsonPlace place, JsonToken *token);
// Goes on to just after the next object that ends an item of a list. False if there is none.
bool json_skip_to_next_item(JsonText *json);
int64_t json_offset(const JsonText *json);
