// A shared library that is loaded only when it is needed.
#pragma once

#include "base/error.h"

#define LIBRARIES_VARIABLE "STREAMLAB_LIBRARIES" // more folders, which the loader does not know

#define QUOTED(text) #text
#define VERSIONED(library, major) library ".so." QUOTED(major)
// "libnvrtc.so.13". The program's run path holds the toolkit's folders.
#define TOOLKIT_LIBRARY(name) VERSIONED("lib" name, TOOLKIT_MAJOR)

// `functions` is a struct of nothing but function pointers, one for each of the `names`, a word
// list.
bool library_load(const char *file, const char *const *names, void *functions, Error *error);

// A function that only some releases of a loaded library have, or NULL.
void *library_optional(const char *file, const char *name);

// A list of functions is a macro that applies its argument to each name.
#define AS_MEMBER(function) __typeof__(function) *(function);
#define AS_NAME(function) QUOTED(function),
