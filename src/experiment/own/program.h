// The user's kernels, compiled. A process serves one GPU, so each is built once and lasts. This
// needs no GPU.
#pragma once

#include <stddef.h>

#include "experiment/config/point.h"
#include "experiment/own/entry.h"

// All that a kernel's code depends on, by which a built one is found again.
typedef struct {
    char file[TEXT_SIZE], function[TEXT_SIZE], include[TEXT_SIZE], define[TEXT_SIZE];
    char libraries[TEXT_SIZE];
} ProgramKey;

typedef struct {
    ProgramKey key;
    bool is_host_code, needs_cpp20;
    char *image; // what is loaded: native code or PTX, or for host code a shared library
    size_t image_size;
    Entry entry;
} Program;

// Gives the number of the program for KERNEL_OWN or KERNEL_OTHER. `capability` is as in "9.0".
bool program_get(const Point *point, KernelId kernel, const char *capability, int *number,
                 Error *error);
// Whether it is a host function, as it was built or as its file's text now shows.
bool program_is_host_code(const Point *point, KernelId kernel);
int program_count(void);
// It moves when another is added.
const Program *program_at(int number);
// Takes over one that another process has built.
void program_add(const Program *program);
