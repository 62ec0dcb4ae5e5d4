// A process's place in a job of several.
#pragma once

#include <stdbool.h>
#include <stdlib.h>

#include "base/text.h"

enum { MOST_RANKS = 256 };

// "rank 3", or "ranks 0 to 2 and 7". They must be in order.
Label ranks_text(const int *ranks, int count);

typedef struct {
    int rank;
    int world; // how many there are, or 0 if that is not known
} RankInJob;

// As its launcher tells it.
static inline bool rank_from_environment(RankInJob *found) {
    // The innermost launcher comes first: torchrun may run under srun, and so may mpirun.
    static const char *const variables[][2] = {{"RANK", "WORLD_SIZE"},
                                               {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *rank = getenv(variables[i][0]);
        const char *world = getenv(variables[i][1]);
        if (!rank || !world)
            continue;
        *found =
            (RankInJob){.rank = (int)strtol(rank, NULL, 10), .world = (int)strtol(world, NULL, 10)};
        return found->world > 1 && found->rank >= 0 && found->rank < found->world;
    }
    return false;
}
