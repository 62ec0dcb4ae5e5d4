// A host function of the user's, built into a library that the GPU's process can load.
#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/embed.h"
#include "experiment/own/compiler.h"

#define BLANKS " \t\r\n"
#define SIGNATURE "_Z19streamlab_signature"

EMBED(host_call_code, "kernels/host_call.cuh");

static bool is_in_a_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

// Gives what follows the word, or the same place if it is not there.
static const char *past(const char *at, const char *word) {
    at += strspn(at, BLANKS);
    return starts_with(at, word) ? at + strlen(word) : at;
}

static bool opens_with_a_stream(const char *at) {
    at = past(at, "");
    if (*at != '(')
        return false;
    at = past(past(at + 1, "const"), "");
    return starts_with(at, "cudaStream_t") || starts_with(at, "CUstream");
}

bool is_host_function(const char *text, const char *function) {
    const char *end = function + strcspn(function, "<( ");
    const char *start = end;
    while (start > function && is_in_a_name(start[-1]))
        start--;
    char *name = new_text("%.*s", (int)(end - start), start);
    bool found = false;
    for (const char *at = text; *name && !found && (at = strstr(at, name)); at++)
        found = (at == text || !is_in_a_name(at[-1])) && opens_with_a_stream(at + strlen(name));
    free(name);
    return found;
}

// Its parameters are those that follow the stream.
static bool read_signature(const char *ptx, const char *name, Entry *entry, Error *error) {
    const char *at = strstr(ptx, SIGNATURE);
    char *symbol = new_text("%.*s", at ? (int)strcspn(at, BLANKS "(") : 0, at ? at : "");
    bool ok = (at || FAIL(error, "nvcc did not show the function's parameters")) &&
              entry_find(ptx, symbol, entry, error);
    if (ok) {
        char *whole = new_text("%s%s", name, entry->name + parameters_start(entry->name));
        free(entry->name);
        entry->name = whole;
    }
    free(symbol);
    return ok;
}

bool host_code_compile(SourceFile source, const char *function, const char *capability,
                       Compiled *output, Entry *entry, Error *error) {
    char *name = new_text("%.*s", (int)parameters_start(function), function);
    char *after =
        new_text("#define STREAMLAB_FUNCTION %s\n#line 1 \"function\"\n%s", name, host_call_code);
    source.after = after;
    source.instance = NULL;
    source.is_host_code = true;
    bool ok = compile(&source, capability, output, error) &&
              read_signature(output->ptx, name, entry, error);
    free(after);
    free(name);
    return ok;
}
