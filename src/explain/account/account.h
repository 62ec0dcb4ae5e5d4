// The account: each microsecond of the window, with no tracer, put down to one cause at one place
// on the critical path. It needs no pattern, so it is never silent.
#pragma once

#include "explain/account/places.h"
#include "explain/account/spending.h"
#include "explain/lengths/baseline.h"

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

// The same time by the program's call tree. A line of the user's is "function (file:line)" there.
typedef struct {
    Cause cause;
    double time;
    int count;         // how often it comes in the window; or NONE
    int row;           // of the path, from 1, that its place is part of; or NONE
    char frames[4096]; // from the outermost, with a semicolon between; the last is "cause: name"
} Stack;

#define OTHER_PLACES "other places" // the name of what was too small for a stack or a row
enum { MOST_STACKS = 1024 };

// A line of the user's that is in one of those stacks.
typedef struct {
    char frame[128]; // as a Stack has it
    char file[256];
    int line;
    char text[256];
} SourceLine;

enum { MOST_SOURCE_LINES = 256 };

struct Account {
    PathRow at[MOST_PATH_ROWS]; // the longest first
    int count;
    Stack stacks[MOST_STACKS]; // likewise
    int stack_count;
    SourceLine lines[MOST_SOURCE_LINES];
    int line_count;
};

// A place's part in the account.
typedef struct {
    double time;   // on the path
    double weight; // that, or for a wait what dropping it would save if that is more
    double count;  // in a job, for one rank
    int row;       // from 1, or NONE
} PlaceShare;

// stacks.c: `shares` has one for each place.
void fold_stacks(const Places *places, const PlaceShare *shares, Account *account);

void account_for(const Baseline *baseline, const Places *places, Spending *spending,
                 Account *account);
// neighbours.c: the time of the kernel that loses most beside another, or 0 if none is worth
// telling.
double find_slowed_kernel(const Baseline *baseline, Error *sentence);
