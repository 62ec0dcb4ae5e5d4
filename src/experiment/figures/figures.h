// The figures of one point. All kinds share the members of Figures. A kind also has figures of its
// own, which own_figures.h numbers and explains.
#pragma once

#include <math.h>

#include "base/stats.h"
#include "experiment/config/reference.h"

enum { MOST_OWN_FIGURES = 25 };

// Times are in microseconds, and NAN where there is none.
typedef struct {
    double of[MOST_OWN_FIGURES];
} OwnFigures;

// One of them, as a column of summary.csv. A list ends with a column that has no name.
typedef struct {
    const char *name;
    const char *const *words; // for a figure that stands for one of these; or NULL
} OwnColumn;

// An empty list for a kind that has none.
const OwnColumn *own_columns(KindId kind);

// The buffers of the user's kernel, against the same work on one stream.
typedef enum {
    OUTPUT_SAME,
    OUTPUT_DIFFERS,
    OUTPUT_VARIES, // even on one stream
} OutputCheck;
extern const char *const output_names[];

// Times are medians in microseconds, and NAN where there is none.
typedef struct {
    Estimate wall;
    double event, submit, span;
    int peak;
    double latency;                       // of the watched stream
    double serial;                        // the wall time on one stream
    double kernel;                        // the first kernel step, alone
    double build;                         // making a graph
    double repay;                         // launches that win that back
    double started, registers, occupancy; // of the first kernel; the last is in percent
    double throughput;                    // the uploaded bytes over the wall time, in GB/s
    double clock_error;                   // the bound on host against device times
    double clock_change;                  // the SM clock against that at calibration, in percent
    double busy_percent, busy_wall;       // of the samples that met a busy core
    int rounds, processes, samples;
    OutputCheck output; // NONE if it was not checked
    OwnFigures own;
} Figures;

static inline OwnFigures no_own_figures(void) {
    OwnFigures own;
    for (int i = 0; i < MOST_OWN_FIGURES; i++)
        own.of[i] = NAN;
    return own;
}

Figures no_figures(void);
// Adds what follows from the references' wall times, which are NAN where there is none.
void figures_compare(Figures *figures, const double walls[REFERENCE_COUNT]);
