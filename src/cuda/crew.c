#include "cuda/crew.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/alloc.h"
#include "base/thread.h"
#include "cuda/issue.h"

enum { DISMISSED = -1, SPINS_BEFORE_YIELD = 4096 };

typedef struct {
    Crew *crew;
    pthread_t thread;
    int number;
    bool ok;
    Error error;
} Hand;

struct Crew {
    Rig *rig;
    int device;
    int count;
    atomic_int turn;
    atomic_int busy;
    Hand hands[MOST_THREADS];
};

// Yielding keeps this going when there are more threads than cores.
static void pause_after(unsigned spins) {
    if (spins % SPINS_BEFORE_YIELD == 0)
        sched_yield();
}

static void *work(void *context) {
    Hand *hand = context;
    Crew *crew = hand->crew;
    Error *error = &hand->error;
    hand->ok = CUDA(cudaSetDevice(crew->device));
    for (int turn = 0;; turn++) {
        crew->busy--;
        for (unsigned spins = 1; crew->turn == turn; spins++)
            pause_after(spins);
        if (crew->turn == DISMISSED)
            return NULL;
        hand->ok =
            hand->ok && issue_ops(crew->rig, hand->number, 0, crew->rig->plan->op_count, error);
    }
}

bool crew_start(Rig *rig, Error *error) {
    Crew *crew = rig->crew = NEW(Crew, 1);
    crew->rig = rig;
    if (!CUDA(cudaGetDevice(&crew->device)))
        return false;
    for (; crew->count < rig->plan->thread_count - 1; crew->count++) {
        Hand *hand = &crew->hands[crew->count];
        *hand = (Hand){.crew = crew, .number = crew->count + 1};
        crew->busy++;
        if (!thread_start(&hand->thread, work, hand, error))
            return false;
    }
    crew_gather(crew);
    return true;
}

void crew_stop(Crew *crew) {
    if (!crew)
        return;
    crew->turn = DISMISSED;
    for (int i = 0; i < crew->count; i++)
        pthread_join(crew->hands[i].thread, NULL);
    free(crew);
}

void crew_go(Crew *crew) {
    crew->busy = crew->count;
    crew->turn++;
}

void crew_gather(Crew *crew) {
    for (unsigned spins = 1; crew->busy > 0; spins++)
        pause_after(spins);
}

bool crew_succeeded(const Crew *crew, Error *error) {
    for (int i = 0; i < crew->count; i++)
        if (!crew->hands[i].ok)
            return FAIL(error, "%s", crew->hands[i].error.text);
    return true;
}
