// Every length in a recorded plan belongs to one cause at one place. The critical path is added up
// by these places, and an edit that is no fix selects some of them and scales their lengths.
#pragma once

#include "model/simulate.h"
#include "recording/trace/trace.h"

typedef enum {
    CAUSE_KERNEL,
    CAUSE_COPY,
    CAUSE_COMMUNICATION,
    CAUSE_LATENCY,
    CAUSE_CALL,
    CAUSE_WAIT,
    CAUSE_FRAMEWORK,
    CAUSE_HOST,
    CAUSE_BLOCKED,
    CAUSE_COUNT
} Cause;
extern const char *const cause_names[];

#define BEFORE "before " // what a place's name starts with, where it `is_before`

typedef struct {
    const char *name;
    Cause cause;
    int is_before;            // 1 for time that is known only by the call or work that it leads to
    int site, library, range; // as in a Scope
    int scope, call_path;

    int group;        // places that a reader would not tell apart share one
    int count;        // how often it comes in the plan
    const char *sync; // for a copy that waits, the call that follows it and waits too; or NULL
    int sync_site;
} Place;

// The device's usual delays are at no place in the program, and come first.
enum { PLACE_TO_DEVICE, PLACE_BETWEEN };

typedef struct {
    int place;
    float time;
} GapPart;

typedef struct {
    int call, work;
    int wait, late; // each may be NONE
    int first_part; // of the gap before it, which ends where the next one's starts
} OpPlaces;

typedef struct Places {
    const Trace *trace;
    Place *at;
    OpPlaces *of; // by operation, and one more
    GapPart *parts;
    int *counts; // by group: how often it comes in the plan
    int count, part_count, group_count;
} Places;

// `pass` is the time of one, or NAN.
Places places_of(const Trace *trace, double longest_dispatch, double pass);
void places_free(Places *places);

// A 1 for each place.
double *unit_factors(const Places *places);
// Multiplies the lengths at each place, on one rank or with NONE on all. A wait with a factor of 0
// is dropped.
void scale_rank(const Places *places, Plan *plan, const double *factors, int rank);
// The plan's time after that. This frees the factors.
double replay_scaled(const Places *places, const Machine *machine, double *factors, int rank);

// "pinned upload" or "memset", for work that is no kernel.
const char *copy_name(const Plan *plan, const Op *op);
