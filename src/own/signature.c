#include "own/signature.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/text.h"

typedef struct {
    char *items[MOST_INPUTS + 1];
    int count; // it may pass the number kept
} List;

// Splits in place, at the commas outside any brackets.
static List split(char *text) {
    List list = {.count = 0};
    for (char *item = *trim(text) ? text : NULL; item; list.count++) {
        char *end = item;
        for (int depth = 0; *end && (depth > 0 || *end != ','); end++)
            depth += (*end == '(' || *end == '<') - (*end == ')' || *end == '>');
        char *next = *end ? end + 1 : NULL;
        *end = '\0';
        list.items[MIN(list.count, MOST_INPUTS)] = trim(item);
        item = next;
    }
    return list;
}

static bool are_alike(const Type *a, const Type *b) {
    return a->size == b->size && a->is_float == b->is_float;
}

// A pointer to a struct or a vector takes a buffer of anything, and one to pointers takes none.
static bool suits_cpp(const Input *input, const char *parameter) {
    const Type *type = type_at(parameter);
    const char *star = strrchr(parameter, '*');
    if (!star || strchr(star, '>'))
        return input->count == 0 && (!type || are_alike(type, input->type));
    return input->count > 0 && star == strchr(parameter, '*') &&
           (!type || are_alike(type, input->type));
}

// As in ".param .u64 name". A struct is an array of bytes, which no argument can give.
static bool suits_ptx(const Input *input, const char *parameter) {
    const char *type = strchr(parameter, '.');
    while (type && !(type[1] && isdigit((unsigned char)type[2])))
        type = strchr(type + 1, '.');
    if (!type || strchr(parameter, '['))
        return false;
    const Type *given = input->count > 0 ? type_at("size_t") : input->type;
    return strtol(type + 2, NULL, 10) == 8L * given->size &&
           (type[1] == 'b' || (type[1] == 'f') == given->is_float);
}

static bool each_suits(const List *ptx, const List *cpp, const Inputs *inputs, Error *error) {
    if (ptx->count != inputs->count)
        return FAIL(error, "it takes %d argument%s, and the config gives %d", ptx->count,
                    plural(ptx->count), inputs->count);
    bool has_types = cpp->count == ptx->count;
    for (int i = 0; i < inputs->count; i++) {
        const Input *input = &inputs->at[i];
        if (!suits_ptx(input, ptx->items[i]) || (has_types && !suits_cpp(input, cpp->items[i])))
            return FAIL(error, "argument %d is %s%s, and its parameter is %.200s%s", i + 1,
                        input->count > 0 ? "a buffer of " : "a scalar ", input->type->name,
                        has_types ? cpp->items[i] : ptx->items[i],
                        strchr(ptx->items[i], '[') ? "; a struct cannot be passed by value" : "");
    }
    return true;
}

bool signature_takes(const char *ptx_parameters, const char *cpp, const Inputs *inputs,
                     Error *error) {
    const char *types = cpp + parameters_start(cpp);
    char *ptx_text = new_text("%s", ptx_parameters);
    char *cpp_text =
        new_text("%.*s", *types ? (int)strlen(types) - 2 : 0, types + (*types != '\0'));
    List ptx = split(ptx_text);
    List cpp_list = split(cpp_text);
    bool ok = each_suits(&ptx, &cpp_list, inputs, error);
    free(ptx_text);
    free(cpp_text);
    return ok;
}
