#include "experiment/cuda/host_threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/alloc.h"
#include "base/thread.h"

enum { DISMISSED = -1, SPINS_BEFORE_YIELD = 4096 };

typedef struct {
    HostThreads *threads;
    pthread_t thread;
    int number;
    bool ok;
    Error error;
} HostThread;

struct HostThreads {
    Resources *resources;
    IssueOps *issue;
    int device;
    int count;
    atomic_int turn;
    atomic_int busy;
    HostThread each[MOST_THREADS];
};

// Yielding keeps this going when there are more threads than cores.
static void pause_after(unsigned spins) {
    if (spins % SPINS_BEFORE_YIELD == 0)
        sched_yield();
}

static void *work(void *context) {
    HostThread *self = context;
    HostThreads *threads = self->threads;
    Error *error = &self->error;
    self->ok = CUDA(cudaSetDevice(threads->device));
    for (int turn = 0;; turn++) {
        threads->busy--;
        for (unsigned spins = 1; threads->turn == turn; spins++)
            pause_after(spins);
        if (threads->turn == DISMISSED)
            return NULL;
        self->ok = self->ok && threads->issue(threads->resources, self->number, 0,
                                              threads->resources->plan->op_count, error);
    }
}

bool host_threads_start(Resources *resources, IssueOps *issue, Error *error) {
    HostThreads *threads = resources->threads = NEW(HostThreads, 1);
    threads->resources = resources;
    threads->issue = issue;
    if (!CUDA(cudaGetDevice(&threads->device)))
        return false;
    for (; threads->count < resources->plan->thread_count - 1; threads->count++) {
        HostThread *self = &threads->each[threads->count];
        *self = (HostThread){.threads = threads, .number = threads->count + 1};
        threads->busy++;
        if (!thread_start(&self->thread, work, self, error))
            return false;
    }
    host_threads_gather(threads);
    return host_threads_succeeded(threads, error);
}

void host_threads_stop(HostThreads *threads) {
    if (!threads)
        return;
    threads->turn = DISMISSED;
    for (int i = 0; i < threads->count; i++)
        pthread_join(threads->each[i].thread, NULL);
    free(threads);
}

void host_threads_go(HostThreads *threads) {
    threads->busy = threads->count;
    threads->turn++;
}

void host_threads_gather(HostThreads *threads) {
    for (unsigned spins = 1; threads->busy > 0; spins++)
        pause_after(spins);
}

bool host_threads_succeeded(const HostThreads *threads, Error *error) {
    for (int i = 0; i < threads->count; i++)
        if (!threads->each[i].ok)
            return FAIL(error, "%s", threads->each[i].error.text);
    return true;
}
