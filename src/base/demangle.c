#include "base/demangle.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

// The C++ ABI's own, from libstdc++.
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

char *demangle(const char *symbol) {
    int status = 0;
    char *name = starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, &status) : NULL;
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
    name += starts_with(name, "void ") ? strlen("void ") : 0;
    return new_text("%.*s", (int)parameters_start(name), name);
}

// The length of a cast or a tag at the start of the text, which says nothing to a reader; or 0.
static size_t noise_length(const char *text) {
    static const char *const noises[] = {"(anonymous namespace)", "(int)", "(bool)",
                                         "(unsigned int)", "(unsigned long)"};
    for (int i = 0; i < COUNT_OF(noises); i++)
        if (starts_with(text, noises[i]))
            return strlen(noises[i]);
    if (!starts_with(text, "[abi:")) // Numba's tags run to 100 letters
        return 0;
    const char *end = strchr(text, ']');
    return end ? (size_t)(end + 1 - text) : strlen(text);
}

// A long name may have been cut, so this reads from the left.
char *short_name(const char *name) {
    char *text = new_text("%s", name);
    size_t length = 0;
    size_t word = 0; // where the latest name starts
    int angles = 0;
    int brackets = 0;
    bool is_cpp = strpbrk(name, "(<") || strstr(name, "[abi:");
    for (const char *at = name; *at && is_cpp;) {
        bool ends_scope = at[0] == ':' && at[1] == ':';
        if (ends_scope || noise_length(at) > 0) {
            length = ends_scope ? word : length;
            at += ends_scope ? 2 : noise_length(at);
            continue;
        }
        if (*at == '(' && angles == 0 && length > 0)
            break;
        brackets += (*at == '(') - (*at == ')');
        angles += brackets == 0 ? (*at == '<') - (*at == '>') : 0;
        text[length++] = *at;
        length =
            *at == ' ' && angles == 0 && brackets == 0 ? 0 : length; // that was the return type
        word = isalnum((unsigned char)*at) || *at == '_' ? word : length;
        at++;
    }
    if (length > 0)
        text[length] = '\0';
    return text;
}
