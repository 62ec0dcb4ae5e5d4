#include "base/demangle.h"

#include <ctype.h>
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

char *short_name(const char *name) {
    static const char anonymous[] = "(anonymous namespace)";
    char *text = bare_name(name);
    size_t length = 0;
    size_t word = 0; // where the latest name starts
    for (const char *at = text; *at; at++) {
        if (strncmp(at, anonymous, strlen(anonymous)) == 0) {
            at += strlen(anonymous) - 1;
        } else if (at[0] == ':' && at[1] == ':') {
            length = word;
            at++;
        } else {
            text[length++] = *at;
            word = isalnum((unsigned char)*at) || *at == '_' ? word : length;
        }
    }
    text[length] = '\0';
    return text;
}
