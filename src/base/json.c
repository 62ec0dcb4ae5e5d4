#include "base/json.h"

#include "base/alloc.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/units.h"

enum { SIGNIFICANT_DIGITS = 12 };

json_t *json_text(const char *text) {
    char *copy = make_printable(new_text("%s", text));
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

void json_put(json_t *object, const char *name, json_t *value) {
    must_exist(json_object_set_new(object, name, value) == 0 ? object : NULL);
}

void json_add(json_t *array, json_t *value) {
    must_exist(json_array_append_new(array, value) == 0 ? array : NULL);
}

void json_print(FILE *out, json_t *value, size_t flags) {
    char *text = must_exist(json_dumps(value, flags | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS)));
    json_decref(value);
    fputs(text, out);
    free(text);
}

bool json_save(json_t *value, Path path, size_t flags, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        json_decref(value);
        return false;
    }
    json_print(output.file, value, flags);
    fputc('\n', output.file);
    return output_close(&output, error);
}

json_t *json_read(Path path, Error *error) {
    char *text = stored_text_read(path.text, 64 * MIB, error);
    if (!text)
        return NULL;
    json_error_t problem;
    json_t *root = json_loads(skip_bom(text), 0, &problem);
    if (!root)
        error_set(error, "%s:%d: %s", path.text, problem.line, problem.text);
    free(text);
    return root;
}
