#include "base/demangle.h"

#include <string.h>

#include "base/alloc.h"

// The C++ ABI's own, from libstdc++.
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

char *demangle(const char *symbol) {
    int status = 0;
    char *name = strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, &status) : NULL;
    return name ? name : new_text("%s", symbol);
}

size_t parameters_start(const char *name) {
    size_t length = strlen(name);
    int depth = 0;
    for (size_t at = length; at > 0 && name[length - 1] == ')'; at--) {
        depth += (name[at - 1] == ')') - (name[at - 1] == '(');
        if (depth == 0)
            return at - 1;
    }
    return length;
}

char *bare_name(const char *name) {
    name += strncmp(name, "void ", strlen("void ")) == 0 ? strlen("void ") : 0;
    return new_text("%.*s", (int)parameters_start(name), name);
}
