// Fills in the templates of kernels/export. A variable holds text, and is true unless that is
// empty.
//
//   ${name}         its text; alone on a line, each of its lines with that line's indent
//   ${name:text}    the text if the variable is true, and ${!name:text} if it is false
//   @if a !b        the lines up to @else or @end, if all of those hold
#pragma once

#include "experiment/export/code.h"

typedef struct {
    const char *name;
    Code *code;
} Variable;

typedef struct {
    Variable *at;
    int count;
} Variables;

// These replace any earlier value. A template may use only variables that have been set.
// The first gives empty code, and the variable's text is whatever is then put there.
Code *set_code(Variables *variables, const char *name);
void set_owned(Variables *variables, const char *name, char *text);
void set_text(Variables *variables, const char *name, const char *text);
void set_flag(Variables *variables, const char *name, bool flag);
// Empty unless `wanted`.
void set_number(Variables *variables, const char *name, bool wanted, long number);

bool is_set(const Variables *variables, const char *name);
void variables_free(Variables *variables);

void template_print(FILE *out, const char *template, const Variables *variables);
