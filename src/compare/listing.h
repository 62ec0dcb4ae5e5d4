// A comparison as it is printed: a document for people, and its figures as rows for scripts.
#pragma once

#include "report/format.h"
#include "results/results.h"

enum { MOST_RUNS = 8 };

static inline char run_letter(int run) {
    return (char)('A' + run);
}

// One figure of a later run beside the first run's. A time that a run lacks is NAN.
typedef struct {
    char run[2];
    char group[NAME_SIZE]; // the experiment, or such as "GPU 0" and "Rank 1"
    char kind[16];         // "point", "total", "kernel", "copy", "call" or "host"
    char name[512];
    double before, after, noise;
    double percent;
    char verdict[16]; // as the table has it, or else "same"
    bool is_shown;    // in the table
} ChangeRow;

typedef struct {
    Document document;
    ChangeRow *rows;
    int row_count;
} Listing;

// Names the runs, and what differed in their machines.
void tell_runs(Listing *listing, const Results *runs, int run_count);
// Works out its percent. A verdict that is empty becomes "same".
void add_change(Listing *listing, ChangeRow row);
// `passed` is 1 or 0, or NONE with no threshold. Frees the listing.
void print_listing(FILE *out, Format format, Listing *listing, const Results *runs, int run_count,
                   int passed);
