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

// The next place that is in no comment.
static const char *past_comments(const char *at) {
    while (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
        const char *close = at[1] == '/' ? "\n" : "*/";
        const char *end = strstr(at + 2, close);
        at = end ? end + strlen(close) : at + strlen(at);
    }
    return at;
}

bool is_host_function(const char *text, const char *function) {
    if (function[parameters_start(function)])
        return opens_with_a_stream(function + parameters_start(function));
    const char *end = function + strcspn(function, "< ");
    const char *start = end;
    while (start > function && is_in_a_name(start[-1]))
        start--;
    size_t length = (size_t)(end - start);
    for (const char *at = past_comments(text); length > 0 && *at; at = past_comments(at + 1))
        if (strncmp(at, start, length) == 0 && (at == text || !is_in_a_name(at[-1])) &&
            opens_with_a_stream(at + length))
            return true;
    return false;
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
    const char *parameters = function + parameters_start(function);
    char *chosen = *parameters ? new_text("streamlab_overload<void%s>::of(%s)", parameters, name)
                               : new_text("%s", name);
    char *after =
        new_text("#define STREAMLAB_FUNCTION %s\n#line 1 \"function\"\n%s", chosen, host_call_code);
    free(chosen);
    source.after = after;
    source.instance = NULL;
    source.is_host_code = true;
    bool ok = compile(&source, capability, output, error) &&
              read_signature(output->ptx, name, entry, error);
    free(after);
    free(name);
    return ok;
}
