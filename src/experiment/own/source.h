// What a compiler is given, and what it gives back.
#pragma once

#include <stdlib.h>

#include "base/text.h"
#include "experiment/config/libraries.h"

typedef struct {
    const char *path, *text;    // of the user's file
    const char *before, *after; // lines to put around it
    char **folders;             // to search for headers
    int folder_count;
    const char *instance; // such as "scale<float>"; or NULL
    bool is_host_code;    // so it is linked into a shared library, with these:
    LibrarySet libraries;
} SourceFile;

typedef struct {
    int arch;          // as in 90
    bool native;       // it is the GPU's own
    const char *nvrtc; // its file, beside which the toolkit has its other libraries
} Target;

typedef struct {
    char *ptx;
    // Host code's library, or a kernel's machine code. The second is NULL for a GPU that the
    // toolkit does not know, whose driver must compile the PTX.
    char *native;
    size_t native_size;
    char *instance; // the symbol of the template's instance, if one was asked for
    bool needs_cpp20;
} Compiled;

static inline void compiled_free(Compiled *output) {
    free(output->ptx);
    free(output->native);
    free(output->instance);
    *output = (Compiled){0};
}

static inline char *dialect_option(bool needs_cpp20) {
    return needs_cpp20 ? "-std=c++20" : "-std=c++17";
}

// From 9.0 on, the suffix brings in the instructions that only this GPU has, such as wgmma.
static inline Label target_number(Target target) {
    return label("%d%s", target.arch, target.native && target.arch >= 90 ? "a" : "");
}

static inline Label target_code(Target target) {
    return label("%s_%s", target.native ? "sm" : "compute", target_number(target).text);
}

static inline Label target_option(Target target) {
    return label("-arch=%s", target_code(target).text);
}
