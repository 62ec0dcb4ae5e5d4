// The user's work in an export. The program includes the user's file, and gives each piece of work
// its buffers and a function that launches it.
#pragma once

#include "experiment/config/inputs.h"
#include "experiment/export/subject.h"
#include "experiment/export/template.h"

// Sets `own`, and if that holds, the code for the other parts of the program.
void describe_own_work(Variables *variables, const Subject *subject);

// `w` and `stream` are expressions.
void put_own_launch(Code *code, const Subject *subject, const Step *step, const char *w,
                    const char *stream);

// own_buffers.c
void describe_own_buffers(Variables *variables, const Subject *subject);
void put_own_copy(Code *code, const Subject *subject, const Step *step, const char *w,
                  const char *stream);
// Where worker w's part of a buffer starts on the device.
Description buffer_pointer(const Subject *subject, KernelId kernel, int value, const char *w);

// own_values.c: these give C++.
// What a formula comes to for chunk w.
Description formula_code(const Subject *subject, Formula formula, const char *w);
Label number_code(const Type *type, long double number);
const char *type_code(const Type *type);
