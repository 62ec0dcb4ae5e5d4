#include "base/library.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

// Where it gives NULL, dlerror() says why.
static void *open_library(const char *file) {
    void *library = dlopen(file, RTLD_NOW);
    const char *folder = getenv(LIBRARIES_VARIABLE);
    for (int length = 0; !library && folder && *folder;
         folder += length + (folder[length] == ':')) {
        length = (int)strcspn(folder, ":");
        char *path = new_text("%.*s/%s", length, folder, file);
        library = access(path, F_OK) == 0 ? dlopen(path, RTLD_NOW) : NULL;
        free(path);
    }
    return library;
}

bool library_load(const char *file, const char *const *names, void *functions, Error *error) {
    void *library = open_library(file);
    if (!library)
        return FAIL(error,
                    "%s; put the CUDA toolkit's libraries on LD_LIBRARY_PATH, or install NVIDIA's "
                    "wheel for that library beside streamlab's",
                    dlerror());
    for (int i = 0; names[i]; i++) {
        void *function = dlsym(library, names[i]);
        if (!function)
            return FAIL(error, "%s is too old: it has no %s", file, names[i]);
        memcpy((void **)functions + i, &function, sizeof function);
    }
    return true;
}

void *library_optional(const char *file, const char *name) {
    void *library = dlopen(file, RTLD_NOW | RTLD_NOLOAD);
    return library ? dlsym(library, name) : NULL;
}
