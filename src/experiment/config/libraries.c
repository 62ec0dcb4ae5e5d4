#include "experiment/config/libraries.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

const char *const library_names[] = {"cublas",   "cublasLt", "cufft",  "curand", "cusolver",
                                     "cusparse", "nppc",     "nppial", "nppicc", "nppidei",
                                     "nppif",    "nppig",    "nppim",  "nppist", "nppisu",
                                     "nppitc",   "npps",     "cuda",   NULL};

bool libraries_parse(const char *text, LibrarySet *set, Error *error) {
    char *copy = new_text("%s", text);
    bool ok = true;
    *set = 0;
    for (char *rest = copy; ok && rest;) {
        const char *name = strsep(&rest, ", \t");
        if (!*name)
            continue;
        int index = NONE;
        ok = choose_word(library_names, starts_with(name, "-l") ? name + strlen("-l") : name,
                         "library", &index, error);
        *set |= ok ? 1U << index : 0;
    }
    free(copy);
    return ok;
}
