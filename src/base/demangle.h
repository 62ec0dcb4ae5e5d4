// C++ names, as their authors wrote them.
#pragma once

#include <stddef.h>

// Any other name comes back as it is. Free the text.
char *demangle(const char *symbol);
// Where the bracketed list that ends `name` opens, or the name's length if it has none.
size_t parameters_start(const char *name);
// With no return type and no parameters. Free the text.
char *bare_name(const char *name);
// Nor any namespace, even within a template's brackets. Free the text.
char *short_name(const char *name);
