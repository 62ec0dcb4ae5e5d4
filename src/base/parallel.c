#include "base/parallel.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/thread.h"

typedef struct {
    void (*run)(void *context, int index);
    void *context;
    int count;
    atomic_int next;
} Queue;

static void *work(void *context) {
    Queue *queue = context;
    for (int index = queue->next++; index < queue->count; index = queue->next++)
        queue->run(queue->context, index);
    return NULL;
}

// This thread works too, so all is done even if no other can be started.
void in_parallel(int count, void (*run)(void *context, int index), void *context) {
    Queue queue = {.run = run, .context = context, .count = count};
    cpu_set_t cores;
    int wanted =
        MIN(count, sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1);
    pthread_t *threads = NEW(pthread_t, wanted);
    int started = 0;
    Error unused;
    while (started + 1 < wanted && quiet_thread_start(&threads[started], work, &queue, &unused))
        started++;
    work(&queue);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    free(threads);
}
