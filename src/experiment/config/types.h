// The scalar types that the user's kernel can be given.
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name;
    int size;
    int digits; // of a floating type: its significant bits; 0 for an integer
    bool is_signed;
} Type;

// half or bfloat16.
static inline bool is_short_float(const Type *type) {
    return type->digits && type->size == 2;
}

// The type whose name starts `text`, or NULL.
const Type *type_at(const char *text);
bool type_holds(const Type *type, long double number);
// A floating type gets the nearest number that it has.
void type_store(const Type *type, long double number, void *place);
