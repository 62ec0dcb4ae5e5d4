// The speed targets. Each part prints its figures, and says of each target whether it was met.
#pragma once

#include <stdlib.h>

#include "results/results.h"

#define BENCH_FOLDERS "build/bench-results"

void bench_overhead(void);
void bench_steps(void);
void bench_controls(void);
void bench_gains(void);
void bench_sweeps(void);
void bench_process(void);
void bench_repeat(void);
void bench_model(void);
void bench_predict(void);
void bench_questions(void);
void bench_trace(void);
void bench_periods(void);

// Ends a line of figures with "met" or "MISSED", and counts it.
void target(bool met);

// Ends the program when something that is not being measured goes wrong.
static inline void require(bool ok, const Error *error) {
    if (!ok)
        exit(give_up(error, EXIT_FAILED));
}

// One whole run of the real program, with no graphs.
typedef struct {
    double seconds;
    double parent_mb; // the peak resident memory of the process that never starts CUDA
    double child_mb;  // and of the one that does, the driver's share included
    Results results;
} Timed;

// `words` start with the command, and end with NULL. Free the results.
Timed timed_run(const char *const *words);
#define TIMED_RUN(...) timed_run((const char *const[]){__VA_ARGS__, NULL})
