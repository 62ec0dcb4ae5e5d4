// Finds the innermost frame of the user's own code in a stack that a traced process took.
#pragma once

#include "recording/sites.h"

typedef struct Symbols Symbols;

// `maps` is the text of the process's /proc/self/maps, which may be empty.
Symbols *symbols_open(const char *maps);
void symbols_close(Symbols *symbols);

// From addresses in hex, innermost first. False if no frame is the user's. The site's words last
// until the next call.
bool native_site(Symbols *symbols, const char *addresses, Site *site);
// From a Python traceback, which it writes over.
bool python_site(char *traceback, Site *site);

// With no space at its ends; empty if the file is not there. Free the text.
char *source_line(const char *file, int line);
