// The account: each microsecond of the window, with no tracer, put down to one cause at one place
// on the critical path. It needs no pattern, so it is never silent.
#pragma once

#include "explain/edits/places.h"

typedef struct {
    Cause cause;
    char name[256];
    char file[256], caller[256], library_file[256];
    int line, library_line; // each may be NONE
    char inner_file[256]; // where that line calls a function that issues nothing, the busiest line
    int inner_line;       // of the user's within it
    char seen[160];       // of its work's data: words from seen_names
    int is_opening;       // 1 if those are only the first lines of their functions
    char range[256];
    int rank;  // NONE for all ranks, or for one process
    int count; // how often it comes in the window, on the path or off it
    double time;
    double at_most;         // what the window would save if this cost nothing; or NAN
    int stalled_passes;     // where it takes far longer in a few passes, how many; or NONE
    double stalled_percent; // the share of its time that is in those; or NAN
    double sms_used;        // for a kernel, the percentage that its blocks reach; or NAN
    int gathered;           // where small places are gathered in one row, how many; or else 0
} PathRow;

enum { MOST_PATH_ROWS = 512 };

// The same time by the user's own call tree.
typedef struct {
    Cause cause;
    double time;
    char frames[1024]; // from the outermost, with a semicolon between; the last is "cause: name"
} Stack;

enum { MOST_STACKS = 1024 };

typedef struct {
    PathRow at[MOST_PATH_ROWS]; // the longest first
    int count;
    Stack stacks[MOST_STACKS];
    int stack_count;
} Account;

// stacks.c: `times` has each place's time on the path.
void fold_stacks(const Places *places, const double *times, Account *account);
