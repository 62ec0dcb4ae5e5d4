// An INI file as people save it, handed on a line at a time. It knows nothing of keys.
#pragma once

#include "base/error.h"

typedef struct {
    void *context;
    bool (*section)(void *context, const char *name, int line, Error *error); // or NULL
    bool (*setting)(void *context, const char *name, const char *value, int line, Error *error);
    // Whether `text` could be a value of the setting, to tell `1;2` from a comment. Or NULL.
    bool (*is_value)(const char *name, const char *text);
} IniVisitor;

// An error, the visitor's too, starts with the file and line.
bool ini_file_read(const char *path, const IniVisitor *visitor, Error *error);
bool ini_text_read(const char *name, const char *text, const IniVisitor *visitor, Error *error);
