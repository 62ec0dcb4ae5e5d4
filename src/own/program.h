// The user's kernel, compiled and checked against its arguments. This needs no GPU.
#pragma once

#include "config/config.h"

typedef struct {
    char *image;  // what the driver loads: native code, or PTX
    char *symbol; // the function's name in it
} Program;

// `capability` is as in "9.0". Free the program after a failure too.
bool program_build(Program *program, const OwnKernel *own, const char *capability, Error *error);
void program_free(Program *program);
// Builds the kernel of each experiment that has one.
bool programs_are_sound(const Config *config, const char *capability, Error *error);
