#include "base/json.h"

#include "base/alloc.h"

enum { SIGNIFICANT_DIGITS = 12 };

json_t *json_text(const char *text) {
    json_t *string = json_string(text);
    return string ? string : json_string("(not UTF-8)");
}

void json_put(json_t *object, const char *name, json_t *value) {
    must_exist(json_object_set_new(object, name, value) == 0 ? object : NULL);
}

void json_add(json_t *array, json_t *value) {
    must_exist(json_array_append_new(array, value) == 0 ? array : NULL);
}

bool json_save(json_t *value, Path path, size_t flags, Error *error) {
    char *text = must_exist(json_dumps(value, flags | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS)));
    json_decref(value);
    Output output;
    bool ok = output_open(&output, path, error);
    if (ok)
        fprintf(output.file, "%s\n", text);
    free(text);
    return ok && output_close(&output, error);
}
