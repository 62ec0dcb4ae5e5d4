// A recording's report in words and small tables, which the terminal and the page lay out in their
// own ways.
#pragma once

#include "results/sweep.h"

typedef struct {
    char text[1024];
} Sentence;

// "train.py: 30 passes of 19.4 ms. The GPU computes for 17% of that."
Sentence headline(const Sweep *sweep);

// Any part may be empty.
typedef struct {
    Sentence title, saving, proof;
    Sentence place, source, other_lines; // "train.py:41 in load_batch", and that line's text
    Sentence culprits, evidence, advice, condition, elsewhere;
} ToldFinding;

// False for a finding that an earlier one, on another GPU, has already told of.
bool tell_finding(const Sweep *sweep, int index, ToldFinding *told);

// These give prose. The first follows the findings, and the second says how they were reached.
void sum_up_findings(FILE *out, const Sweep *sweep);
void tell_method(FILE *out, const Sweep *sweep);

// A time in the window, as it is for one pass where there are passes.
double for_a_pass(const Row *row, double time);
bool has_passes(const Row *row);

typedef struct {
    const char *name, *meaning;
    double time, percent; // for a pass
} Portion;

enum { MOST_PORTIONS = 5 };
// Where the time goes. Gives the count, which is 0 for a folder of the first release.
int portions_of(const Row *row, Portion portions[MOST_PORTIONS]);
