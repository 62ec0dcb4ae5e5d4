// Collects the cures for one point of an experiment. A cure is that point with one thing changed.
#pragma once

#include "experiment/config/edit.h"
#include "experiment/config/keys.h"
#include "experiment/verdict/verdict.h"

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
    const Point *point;
    const Verdict *verdict;
    Cures cures;
} Offers;

static inline bool is_limited_by(const Offers *offers, Limit limit) {
    return offers->verdict->limit == limit;
}

static inline bool is_blocked_by(const Offers *offers, Detail detail) {
    return is_limited_by(offers, LIMIT_HOST_BLOCK) && offers->verdict->detail == detail;
}

// These pass over a change that changes nothing, or that cannot work.
void offer(Offers *offers, Point cured, const char *advice);
void offer_key(Offers *offers, KeyId key, int64_t value, const char *advice);
// Words in place of a cure, if none has been offered.
void otherwise(Offers *offers, const char *advice);

// Whether some stream is given one kernel straight after another.
bool has_kernel_chain(const Point *point);

// program_cures.c
void offer_program_cures(Offers *offers);
