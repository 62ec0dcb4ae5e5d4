// NVRTC.
#pragma once

#include "base/error.h"

typedef struct {
    char *ptx;
    char *native;   // NULL for a GPU that NVRTC does not know, whose driver must compile the PTX
    char *instance; // the symbol of the template's instance, if one was asked for
} Compiled;

// `instance`, such as "scale<float>", may be NULL. Errors name `path` and a line. Free the output
// after a failure too.
bool compile(const char *source, const char *path, const char *instance, const char *capability,
             Compiled *output, Error *error);
void compiled_free(Compiled *output);
