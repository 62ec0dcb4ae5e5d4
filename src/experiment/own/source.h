// What a compiler is given, and what it gives back.
#pragma once

#include <stddef.h>

#include "base/text.h"

typedef struct {
    const char *path, *text;    // of the user's file
    const char *before, *after; // lines to put around it
    char **folders;             // to search for headers
    int folder_count;
    const char *instance; // such as "scale<float>"; or NULL
} SourceFile;

typedef struct {
    int arch;    // as in 90
    bool native; // it is the GPU's own
} Target;

typedef struct {
    char *ptx;
    char
        *native; // NULL for a GPU that the toolkit does not know, whose driver must compile the PTX
    size_t native_size;
    char *instance; // the symbol of the template's instance, if one was asked for
} Compiled;

// From 9.0 on, the suffix brings in the instructions that only this GPU has, such as wgmma.
static inline Label target_option(Target target) {
    return label("-arch=%s_%d%s", target.native ? "sm" : "compute", target.arch,
                 target.native && target.arch >= 90 ? "a" : "");
}
