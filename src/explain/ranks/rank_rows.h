// A row for each rank of a job. The times are for the window, as predicted with no tracer.
#pragma once

#include "explain/account/places.h"
#include "recording/rank.h"

typedef struct {
    int rank, world;  // the second is how many the job has, recorded or not
    char source[256]; // its file, if it has no rank of its own
    int gpu, process;
    int collectives,
        last_count;         // those that it shares with others, and those that it comes last to
    double late;            // for how long the others then wait for it
    double waiting, moving; // in its own communication
    double on_path;
    double alone;    // its window if it never waited for another rank
    double if_usual; // for a slow rank: what the job would save if the slow were like the others
    // Where a slow rank, or else the path, takes longest beyond the median of the others. The cause
    // may be NONE.
    double excess;
    Cause cause;
    char name[256], range[256], file[256];
    int line;
} RankRow;

typedef struct {
    RankRow at[MOST_RANKS];
    int count; // 0 for what is no job
} RankRows;

// By its time alone.
const RankRow *slowest_rank(const RankRows *rows);
