// Compiles the user's file. NVRTC is quick and needs no host compiler, but takes only device code.
// What it cannot compile goes to nvcc.
#pragma once

#include "experiment/config/config.h"
#include "experiment/config/inputs.h"
#include "experiment/own/source.h"

// `capability` is as in "9.0". Errors name a file and a line. Free the output after a failure too.
bool compile(const SourceFile *source, const char *capability, Compiled *output, Error *error);
void compiled_free(Compiled *output);

// check.c
bool programs_are_sound(const Config *config, const char *capability, Error *error);

// nvcc.c
// `error` comes in with what NVRTC said, which is kept if nvcc cannot be started.
bool nvcc_compile(const SourceFile *source, Target target, Compiled *output, Error *error);

// signature.c
// `cpp` is a name that ends with the parameters' C++ types. With a name that has none, only what
// the PTX shows is checked: there, a pointer and a 64-bit integer look alike.
bool signature_takes(const char *ptx_parameters, const char *cpp, const Inputs *inputs,
                     Error *error);
