// The numbers, types and formulas of the user's arguments, as C++.
#include <string.h>

#include "experiment/export/own.h"

Description formula_code(const Subject *subject, Formula formula, const char *w) {
    Label amount = formula.of == OF_ITEMS
                       ? label("%ldul", (long)subject->point->items)
                       : label("%s(%s)", formula.of == OF_COUNT ? "count_of" : "offset_of", w);
    Label times = formula.times > 1 ? label("%ld * ", (long)formula.times) : (Label){""};
    long divisor = (long)formula_divisor(formula, formula_block(&subject->point->work));
    Description code;
    if (divisor == 1)
        SET_TEXT(code.text, "%s%s", times.text, amount.text);
    else
        SET_TEXT(code.text, "(%s%s + %ld) / %ld", times.text, amount.text, divisor - 1, divisor);
    if (formula.each > 1)
        APPEND(code.text, " * %ld", (long)formula.each);
    return code;
}

const char *type_code(const Type *type) {
    static const char *const integers[][2] = {{"unsigned char", "char"},
                                              {"unsigned short", "short"},
                                              {"unsigned int", "int"},
                                              {"unsigned long", "long"}};
    if (type->digits == 0)
        return integers[__builtin_ctz((unsigned)type->size)][type->is_signed];
    if (is_short_float(type))
        return type->digits == type_at("half")->digits ? "__half" : "__nv_bfloat16";
    return type->size == sizeof(float) ? "float" : "double";
}

// The shortest that gives the same number.
Label number_code(const Type *type, long double number) {
    if (type->digits == 0)
        return label("%.0Lf%s", number, number > INT64_MAX ? "ull" : "");
    bool is_double = type->size == sizeof(double);
    Label code = {""};
    for (int digits = 6; digits <= 17; digits++) {
        code = label("%.*Lg", digits, number);
        if (is_double ? strtod(code.text, NULL) == (double)number
                      : strtof(code.text, NULL) == (float)number)
            break;
    }
    return label("%s%s%s", code.text, strpbrk(code.text, ".e") ? "" : ".0", is_double ? "" : "f");
}