// Whether a config's arguments suit a kernel's parameters.
#include "experiment/own/compiler.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/text.h"

// Splits in place, at the commas outside any brackets.
static Parameters split(char *text) {
    Parameters list = {.count = 0};
    for (char *rest = *trim(text) ? text : NULL; rest; list.count++)
        list.items[MIN(list.count, MOST_INPUTS)] = take_item(&rest, "(<", ")>");
    return list;
}

Parameters parameters_of(char *name) {
    char *types = name + parameters_start(name);
    if (!*types)
        return split(types);
    types[strlen(types) - 1] = '\0';
    return split(types + 1);
}

static bool are_alike(const Type *a, const Type *b) {
    return a->size == b->size && a->digits == b->digits;
}

// A pointer to a struct or a vector takes a buffer of anything, and one to pointers takes none. One
// to a 16-bit float takes anything but the other such type.
static bool suits_cpp(const Argument *argument, const Input *input, const char *parameter) {
    const Type *type = type_at(parameter);
    const char *star = strrchr(parameter, '*');
    bool is_pointer = star && !strchr(star, '>');
    if (argument->is_struct)
        return !is_pointer && !type;
    if (input->is_null)
        return is_pointer;
    if (!is_pointer)
        return input->count == 0 && (!type || are_alike(type, input->type));
    return input->count > 0 && star == strchr(parameter, '*') &&
           (!type || are_alike(type, input->type) ||
            (is_short_float(type) && !is_short_float(input->type)));
}

// A struct, and so a half, is an array of bytes: ".param .align 4 .b8 name[8]". 0 for anything
// else.
static long struct_size(const char *parameter) {
    return strchr(parameter, '[') ? strtol(strchr(parameter, '[') + 1, NULL, 10) : 0;
}

// Anything else is as in ".param .u64 name".
static bool suits_ptx(const Argument *argument, const Input *input, const char *parameter) {
    if (struct_size(parameter) > 0) {
        const char *align = strstr(parameter, ".align");
        long alignment = align ? strtol(align + strlen(".align"), NULL, 10) : 1;
        return (argument->is_struct || (input->count == 0 && is_short_float(input->type))) &&
               alignment > 0 && alignment <= MOST_ALIGNMENT &&
               struct_size(parameter) == roundup(argument->size, alignment);
    }
    const char *type = strchr(parameter, '.');
    while (type && !(type[1] && isdigit((unsigned char)type[2])))
        type = strchr(type + 1, '.');
    if (!type || argument->is_struct || strtol(type + 2, NULL, 10) != 8L * argument->size)
        return false;
    bool is_float = input->count == 0 && input->type->digits;
    return type[1] == 'b' || (type[1] == 'f') == is_float; // .b is bits of any type
}

static Label described(const Argument *argument, const Input *input) {
    return argument->is_struct
               ? label("a struct of %d byte%s", argument->size, plural(argument->size))
           : input->is_null
               ? label("a null pointer")
               : label("%s %s", input->count > 0 ? "a buffer of" : "a scalar", input->type->name);
}

static bool each_suits(const Parameters *ptx, const Parameters *cpp, const Inputs *inputs,
                       Error *error) {
    if (ptx->count != inputs->count)
        return FAIL(error, "it takes %d argument%s, and the config gives %d", ptx->count,
                    plural(ptx->count), inputs->count);
    bool has_types = cpp->count == ptx->count;
    for (int i = 0; i < inputs->count; i++) {
        const Argument *argument = &inputs->at[i];
        const Input *input = &inputs->values[argument->first];
        if (suits_ptx(argument, input, ptx->items[i]) &&
            (!has_types || suits_cpp(argument, input, cpp->items[i])))
            continue;
        error_set(error, "argument %d is %s, and its parameter is %.200s", i + 1,
                  described(argument, input).text, has_types ? cpp->items[i] : ptx->items[i]);
        if (struct_size(ptx->items[i]) > 0 && !(has_types && type_at(cpp->items[i])))
            APPEND(error->text, ", of %ld byte%s; list its members as in {int 4, float 0.5}",
                   struct_size(ptx->items[i]), plural(struct_size(ptx->items[i])));
        else if (has_types && strchr(cpp->items[i], '*') != strrchr(cpp->items[i], '*'))
            APPEND(error->text, "; a pointer to pointers can only be null");
        else if (has_types && strchr(cpp->items[i], '*') && input->count == 0)
            APPEND(error->text, "; give a buffer, as in float[4096], or null");
        return false;
    }
    return true;
}

bool signature_takes(const char *ptx_parameters, const char *cpp, const Inputs *inputs,
                     Error *error) {
    char *ptx_text = new_text("%s", ptx_parameters);
    char *cpp_text = new_text("%s", cpp);
    Parameters ptx = split(ptx_text);
    Parameters cpp_list = parameters_of(cpp_text);
    bool ok = each_suits(&ptx, &cpp_list, inputs, error);
    free(ptx_text);
    free(cpp_text);
    return ok;
}
