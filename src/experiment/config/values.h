// What one key is swept over: a list of values and ranges, expanded.
#pragma once

#include "experiment/config/keys.h"

typedef struct {
    int64_t *numbers; // or for a key whose value is text:
    char **texts;
    int count;
    Label repeated; // a value that a list gave twice; or empty
} Values;

// A repeated value counts once. On failure there is nothing to free.
bool values_parse(KeyId id, const char *text, Values *values, Error *error);
void values_free(Values *values);

void values_apply(const Values *values, int index, KeyId id, Point *point);
