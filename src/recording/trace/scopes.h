// What each thread was in the middle of, from moment to moment: the operators, named ranges,
// Python frames and samples that a recording has. This is the evidence of what the host did between
// its calls.
#pragma once

#include "recording/python/python.h"

// PyTorch's profiler has a range for a DataLoader, and samples make one.
#define DATA_LOADER "DataLoader"
#define WORKERS_LOADER "_MultiProcessingDataLoaderIter" // the first's name if it has workers
#define LOADERS_WORKERS "workers" // the second's title while it waits for them
// The titles of what samples show a thread to be held up by.
#define ASLEEP "sleep"
#define ON_A_LOCK "lock"
#define ON_THE_GIL "GIL"
#define COLLECTING "garbage collection"

typedef enum {
    DOING_UNKNOWN,
    DOING_DISPATCH, // in a framework's operator or function that issues work
    DOING_OWN_WORK, // in a range or a function of the user's that issues none
    DOING_HELPER,   // in such a function of a library's, which a fix may remove with the dispatch
    DOING_BLOCKED,  // asleep, or waiting for a lock, a file, a socket or another process
} Doing;

// The names are numbers in the plan's, and each member may be NONE.
typedef struct {
    int name;    // of the innermost operator or range
    int outer;   // the scope around that one
    int range;   // the outermost operator, or else the innermost range
    int site;    // the innermost frame of the user's own code
    int library; // the innermost frame of a library below that
    int inner;   // where `site` is the call of a function that issues nothing, the line within that
    int call_path;  // its place in the call tree
    int title;      // the range or function that issues nothing, if it is in one
    int network;    // the outermost module
    uint32_t layer; // stands for the modules within that one
    Doing doing;
    Gil gil;
    int in_operator, in_backward; // each 1 or 0
    int takes_batch;              // likewise: in a DataLoader, but not loading
} Scope;

// It lasts until the next one starts.
typedef struct {
    double start;
    int scope; // or NONE
} HostSlice;

typedef struct {
    HostSlice *at;
    int count;
    int master; // one more than the thread whose jobs this one sleeps between, or 0
} HostSlices;

// The last that starts by this time, or NONE.
int slice_at(HostSlices slices, double time);
// The last one never ends.
double end_of_slice(HostSlices slices, int slice);

// Without what PyTorch puts before the name of each backward operator.
const char *operator_name(const char *range);
