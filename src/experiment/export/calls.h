// The CUDA calls of one step, as an export writes them. `w` is an expression for the worker.
#pragma once

#include "experiment/export/code.h"
#include "experiment/export/subject.h"

void put_step(Code *code, const Subject *subject, const Step *step, const char *w);

// The stream of a worker's steps, apart from those with @default.
Label stream_of_worker(const Subject *subject, const char *w);
