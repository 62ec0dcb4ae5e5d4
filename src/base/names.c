#include "base/names.h"

#include <string.h>

#include "base/alloc.h"

int names_add(Names *names, const char *name) {
    int number = ids_add(&names->ids, key_of_bytes(name, strlen(name)));
    if (number == names->count)
        PUSH(names->at, names->count, new_text("%s", name));
    return number;
}

void names_free(Names *names) {
    for (int i = 0; i < names->count; i++)
        free(names->at[i]);
    free(names->at);
    ids_free(&names->ids);
    *names = (Names){0};
}
