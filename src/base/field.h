// A table of a struct's members, so that one list drives both writing and reading a file.
#pragma once

#include <stddef.h>

#include <jansson.h>

#include "base/csv.h"

typedef enum {
    FIELD_INT,  // int; NONE is an empty cell
    FIELD_LONG, // int64_t
    FIELD_REAL, // double; NAN is an empty cell
    FIELD_WORD, // an enum, by its name in `words`
    FIELD_TEXT, // a char array
} FieldType;

// A table ends with a field that has no name.
typedef struct {
    const char *name;
    FieldType type;
    size_t offset;
    size_t size;
    const char *const *words;
    size_t stride; // see NAMES_IN
    bool optional; // a file may lack it, and it then reads as empty
    bool filled;   // an empty value is refused
} Field;

#define MEMBER(type, member) .offset = offsetof(type, member), .size = sizeof(((type *)0)->member)

__attribute__((nonnull)) void field_write(FILE *out, const Field *field, const void *record);
bool field_parse(const Field *field, void *record, const char *text, Error *error);

// Neither ends the line, so that tables can stand side by side.
void fields_write_names(FILE *out, const Field *fields);
__attribute__((nonnull)) void fields_write_cells(FILE *out, const Field *fields,
                                                 const void *record);
bool fields_read_cells(const Csv *csv, const Field *fields, void *record, Error *error);

// A whole file, from or into an array of `count` items of `size` bytes, with room for `most`.
// A last column numbers the rows.
bool fields_save(Path path, const Field *fields, const void *items, size_t size, int count,
                 Error *error);
bool fields_load(Path path, const Field *fields, void *items, size_t size, int most, int *count,
                 Error *error);

__attribute__((nonnull)) json_t *fields_to_json(const Field *fields, const void *record);
void fields_add_to_json(json_t *object, const Field *fields, const void *record);
// The values alone, in order, which is far quicker to read. Such a table may grow only at its end.
__attribute__((nonnull)) json_t *fields_to_json_row(const Field *fields, const void *record);
// From either form.
bool fields_from_json(const json_t *object, const Field *fields, void *record, Error *error);

// A whole cell as a finite number.
bool parse_real(const char *text, double *value, Error *error);
