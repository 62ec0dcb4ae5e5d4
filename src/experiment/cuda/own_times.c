// The user's kernel does not stamp itself, so its times come from CUPTI.
#include <sys/param.h>

#include "base/alloc.h"
#include "experiment/cuda/own.h"
#include "recording/cupti/recorder.h"

static Record *kernels;
static int kernel_count;
static bool any_dropped;

static void keep_kernel(Record record, const char *name) {
    any_dropped |= record.kind == RECORD_DROPPED;
    if (record.kind == RECORD_KERNEL && is_own_symbol(name))
        PUSH(kernels, kernel_count, record);
}

bool own_times_start(Error *error) {
    static bool started;
    started = started || recorder_start(RECORD_ONLY_KERNELS, keep_kernel, error);
    return started;
}

// A graph's kernels share one call, and their nodes are numbered as they were captured.
static int compare_issue(const void *left, const void *right) {
    const Record *a = left;
    const Record *b = right;
    return a->correlation != b->correlation
               ? (a->correlation > b->correlation) - (a->correlation < b->correlation)
               : (a->id > b->id) - (a->id < b->id);
}

// Brings the operation's record to `next`. Threads race, so with them only each stream keeps order.
static bool find_record(const Resources *resources, const Op *op, int next, Error *error) {
    uint32_t stream = 0;
    bool by_stream = resources->plan->thread_count > 1;
    if (by_stream && !recorder_stream(resources_stream(resources, op->stream), &stream, error))
        return false;
    int at = next;
    while (by_stream && at < kernel_count && kernels[at].owner != stream)
        at++;
    if (at == kernel_count || !record_is_timed_work(&kernels[at]))
        return FAIL(error, "CUPTI gave no times for worker %d's kernel", op->worker);
    Record found = kernels[at];
    memmove(&kernels[next + 1], &kernels[next], (size_t)(at - next) * sizeof found);
    kernels[next] = found;
    return true;
}

static int launches_of(const Resources *resources, const Op *op) {
    return op_launches_own_kernel(resources->plan, op)
               ? MAX(1, resources->alone_times->of[op->task].launches)
               : 0;
}

// A host function lasts from its first kernel's start to its last one's end.
static bool fill_sample(const Resources *resources, KernelRecord *records, int next, Error *error) {
    const Plan *plan = resources->plan;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        for (int left = launches_of(resources, op); left > 0; left--, next++) {
            if (!find_record(resources, op, next, error))
                return false;
            KernelRecord *record = &records[op->slot];
            record->first_start = MIN(record->first_start, (unsigned long long)kernels[next].start);
            record->last_end = MAX(record->last_end, (unsigned long long)kernels[next].end);
        }
    return true;
}

bool own_times_take(const Record **taken, int *count, Error *error) {
    if (!recorder_flush(true, error))
        return false;
    *taken = kernels;
    *count = kernel_count;
    kernel_count = 0;
    return !any_dropped || FAIL(error, "CUPTI dropped some of the kernels' records");
}

bool own_times_drop(Error *error) {
    const Record *taken = NULL;
    int count = 0;
    return own_times_take(&taken, &count, error);
}

// Host code runs in the warm-up samples too, so only whole samples' kernels have been recorded.
bool own_times_collect(const Resources *resources, const RawSample *samples, int count,
                       Error *error) {
    int launches = 0;
    bool are_counted = false; // and not known from the plan
    for (const Op *op = resources->plan->ops; op < resources->plan->ops + resources->plan->op_count;
         op++) {
        launches += launches_of(resources, op);
        are_counted |= op->action == DO_KERNEL && resources->alone_times->of[op->task].launches > 0;
    }
    if (launches == 0)
        return true;
    if (!recorder_flush(true, error))
        return false;
    bool are_missing = kernel_count < count * launches;
    if (are_counted && !any_dropped &&
        (are_missing || (kernel_count % launches != 0 && !resources->plan->cold)))
        return FAIL(error, "your function does not launch as many kernels in every call, so they "
                           "cannot be told from other calls'");
    if (any_dropped || are_missing)
        return FAIL(error, "CUPTI dropped some of the kernels' records");
    qsort(kernels, (size_t)kernel_count, sizeof *kernels, compare_issue);
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = fill_sample(resources, samples[i].records, kernel_count - (count - i) * launches,
                         error);
    kernel_count = 0;
    return ok;
}
