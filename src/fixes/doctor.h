// Collects the cures for one point of an experiment. A cure is that point with one thing changed.
#pragma once

#include "analysis/verdict.h"
#include "config/edit.h"
#include "config/keys.h"

typedef struct {
    char change[sizeof(Description)]; // as keys; empty when nothing can be done
    char advice[320];                 // what to do in CUDA
} Remedy;

typedef struct {
    Point point;
    Remedy remedy;
} Cure;

enum { MOST_CURES = 4 };

typedef struct {
    Cure at[MOST_CURES];
    int count;
} Cures;

typedef struct {
    const Point *sick;
    const Verdict *verdict;
    Cures cures;
} Doctor;

static inline bool suffers_from(const Doctor *doctor, Limit limit) {
    return doctor->verdict->limit == limit;
}

static inline bool is_blocked_by(const Doctor *doctor, Detail detail) {
    return suffers_from(doctor, LIMIT_HOST_BLOCK) && doctor->verdict->detail == detail;
}

// These pass over a change that changes nothing, or that cannot work.
void offer(Doctor *doctor, Point cured, const char *advice);
void offer_key(Doctor *doctor, KeyId key, int64_t value, const char *advice);
// Words in place of a cure, if none has been offered.
void otherwise(Doctor *doctor, const char *advice);

// Whether some stream is given one kernel straight after another.
bool has_kernel_chain(const Point *point);
