// An export's kernels: how each step launches its own, and how they are prepared and calibrated.
#pragma once

#include "experiment/export/subject.h"
#include "experiment/export/template.h"

// Sets a flag for each kernel that is used, by its name, and the code that prepares them.
void describe_kernels(Variables *variables, const Subject *subject);

// `w` and `stream` are expressions.
void put_launch(Code *code, const Subject *subject, const Step *step, const char *w,
                const char *stream);

// calls.c
void put_step(Code *code, const Subject *subject, const Step *step, const char *w);

// The stream of a worker's steps, apart from those with @default.
Label stream_of_worker(const Subject *subject, const char *w);

// early.c: free it.
char *early_condition(const Subject *subject, const Step *step);

// loops.c
void describe_loops(Variables *variables, const Subject *subject);

// Heads for open_block(). Each is empty where there is nothing to repeat or to test.
const char *pass_loop(const Subject *subject);
Label worker_test(const Subject *subject, const Step *step);

// memory.c
void describe_memory(Variables *variables, const Subject *subject);
