// Compiles the user's file. NVRTC is quick and needs no host compiler, but takes only device code.
// What it cannot compile goes to nvcc.
#pragma once

#include "experiment/own/source.h"

// `capability` is as in "9.0". Errors name a file and a line. Free the output after a failure too.
bool compile(const SourceFile *source, const char *capability, Compiled *output, Error *error);
void compiled_free(Compiled *output);
