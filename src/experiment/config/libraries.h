// The toolkit's libraries that the user's host code can be linked with.
#pragma once

#include "base/error.h"

// A bit for each of library_names.
typedef unsigned LibrarySet;

extern const char *const library_names[];

// Names with commas or spaces between them, in any letter case, and with or without "-l".
bool libraries_parse(const char *text, LibrarySet *set, Error *error);
