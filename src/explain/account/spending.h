// What each rank of a job spends at each group of places, by which one rank is told from the rest.
#pragma once

#include "explain/account/places.h"

typedef struct {
    int ranks;
    double *in_all;  // by group and then rank. A wait for the device or another rank is left out.
    double *on_path; // likewise; the account fills this in
} Spending;

// Empty for what is no job.
Spending spending_of(const Places *places);
void spending_free(Spending *spending);

static inline size_t spent_at(const Spending *spending, int group, int rank) {
    return (size_t)group * (size_t)spending->ranks + (size_t)rank;
}

// The median of the ranks that are not left out.
double usually_spent(const Spending *spending, int group, const bool *is_left_out);
// The one that holds the path there, because it takes clearly longer than any other; or NONE.
int rank_at_fault(const Spending *spending, int group);
