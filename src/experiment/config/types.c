#include "experiment/config/types.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"

// A name comes before any that it starts with.
static const Type types[] = {
    {"float", 4, 24, true},
    {"double", 8, 53, true},
    {"half", 2, 11, true},
    {"__half", 2, 11, true},
    {"float16", 2, 11, true},
    {"bfloat16", 2, 8, true},
    {"__nv_bfloat16", 2, 8, true},
    {"nv_bfloat16", 2, 8, true},
    {"unsigned long long", 8, 0, false},
    {"unsigned long", 8, 0, false},
    {"unsigned int", 4, 0, false},
    {"unsigned short", 2, 0, false},
    {"unsigned char", 1, 0, false},
    {"unsigned", 4, 0, false},
    {"uint", 4, 0, false},
    {"ushort", 2, 0, false},
    {"uchar", 1, 0, false},
    {"size_t", 8, 0, false},
    {"long long", 8, 0, true},
    {"long", 8, 0, true},
    {"int", 4, 0, true},
    {"short", 2, 0, true},
    {"signed char", 1, 0, true},
    {"char", 1, 0, true},
    {"bool", 1, 0, false},
    {"int8_t", 1, 0, true},
    {"int16_t", 2, 0, true},
    {"int32_t", 4, 0, true},
    {"int64_t", 8, 0, true},
    {"uint8_t", 1, 0, false},
    {"uint16_t", 2, 0, false},
    {"uint32_t", 4, 0, false},
    {"uint64_t", 8, 0, false},
};

const Type *type_at(const char *text) {
    for (const Type *type = types; type < types + COUNT_OF(types); type++) {
        size_t length = strlen(type->name);
        if (strncasecmp(text, type->name, length) == 0 && !isalnum((unsigned char)text[length]) &&
            text[length] != '_')
            return type;
    }
    return NULL;
}

static int exponent_bias(const Type *type) {
    return (1 << (8 * type->size - type->digits - 1)) - 1;
}

bool type_holds(const Type *type, long double number) {
    if (type->digits)
        return fabsl(number) <= ldexpl(2 - ldexpl(1, 1 - type->digits), exponent_bias(type));
    long double beyond = ldexpl(1, 8 * type->size - type->is_signed);
    return number == floorl(number) && number < beyond && number >= (type->is_signed ? -beyond : 0);
}

// C has no 16-bit floats. The leading bit of the digits adds one to the exponent's field, which
// also serves a number that rounds up to a power of two, and one that is too small to have such a
// bit.
static uint16_t short_float(const Type *type, double number) {
    int least = 1 - exponent_bias(type);
    int exponent = fabs(number) < ldexp(1, least) ? least : ilogb(number);
    double digits = rint(ldexp(fabs(number), type->digits - 1 - exponent));
    double infinity = ldexp(2 * exponent_bias(type) + 1, type->digits - 1);
    double bits = fmin(infinity, ldexp(exponent - least, type->digits - 1) + digits);
    return (uint16_t)((signbit(number) ? 0x8000U : 0) | (unsigned)bits);
}

// CUDA's hosts are little-endian, so an integer's first bytes are its narrower self.
void type_store(const Type *type, long double number, void *place) {
    if (!type->digits)
        memcpy(place, &(uint64_t){number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number},
               (size_t)type->size);
    else if (is_short_float(type))
        memcpy(place, &(uint16_t){short_float(type, (double)number)}, sizeof(uint16_t));
    else if (type->size == sizeof(float))
        memcpy(place, &(float){(float)number}, sizeof(float));
    else
        memcpy(place, &(double){(double)number}, sizeof(double));
}
