#include "recording/tracer/autograd.h"

#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/text.h"

// The class whose apply() this is. NULL for any other function; free the text.
static char *operator_of(const char *symbol) {
    if (!starts_with(symbol, "_ZN5torch8autograd") || !strstr(symbol, "5applyEO"))
        return NULL;
    char *function = demangle(symbol);
    char *end = strstr(function, "::apply(");
    const char *start = end ? memrchr(function, ':', (size_t)(end - function)) : NULL;
    char *name = start ? new_text("%.*s", (int)strcspn(start + 1, ":>"), start + 1) : NULL;
    free(function);
    return name;
}

// libdw would go through all of a library's symbols for each address.
static void search(BackwardOperators *known, Dwfl_Module *module) {
    for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym entry;
        GElf_Addr start = 0;
        const char *symbol = dwfl_module_getsym_info(module, i, &entry, &start, NULL, NULL, NULL);
        char *name = symbol && entry.st_size > 0 ? operator_of(symbol) : NULL;
        if (name)
            PUSH(known->at, known->count, ((BackwardOperator){start, start + entry.st_size, name}));
    }
}

const char *backward_operator_at(BackwardOperators *known, Dwfl_Module *module,
                                 Dwarf_Addr address) {
    const char *path = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    int searched = known->searched.count;
    if (strcmp(basename(path), "libtorch_cpu.so") != 0)
        return NULL;
    if (ids_add(&known->searched, (uintptr_t)module) == searched)
        search(known, module);
    for (int i = 0; i < known->count; i++)
        if (address >= known->at[i].start && address < known->at[i].end)
            return known->at[i].name;
    return NULL;
}

void backward_operators_free(BackwardOperators *known) {
    for (int i = 0; i < known->count; i++)
        free(known->at[i].name);
    free(known->at);
    ids_free(&known->searched);
}
