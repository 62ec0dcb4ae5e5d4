#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *file, const char *const *names, void *functions, Error *error) {
    void *library = dlopen(file, RTLD_NOW);
    if (!library)
        return FAIL(error, "%s; put the CUDA toolkit's libraries on LD_LIBRARY_PATH", dlerror());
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
