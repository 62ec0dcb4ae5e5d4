// jansson, with its allocations and writes checked.
#pragma once

#include <jansson.h>

#include "base/file.h"

json_t *json_text(const char *text);

// These take over `value`.
void json_put(json_t *object, const char *name, json_t *value);
void json_add(json_t *array, json_t *value);
void json_print(FILE *out, json_t *value, size_t flags);
bool json_save(json_t *value, Path path, size_t flags, Error *error);
// NULL on failure.
json_t *json_read(Path path, Error *error);
