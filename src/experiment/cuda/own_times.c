// The user's kernel does not stamp itself, so its times come from CUPTI.
#include "base/alloc.h"
#include "experiment/cuda/own.h"
#include "recording/cupti/recorder.h"

static Record *kernels;
static int kernel_count;
static bool any_dropped;

static KernelTest *is_wanted;

static void keep_kernel(Record record, const char *name) {
    any_dropped |= record.kind == RECORD_DROPPED;
    if (record.kind == RECORD_KERNEL && is_wanted(name))
        PUSH(kernels, kernel_count, record);
}

bool own_times_start(KernelTest *wanted, Error *error) {
    is_wanted = wanted;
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

static bool fill_sample(const Resources *resources, KernelRecord *records, int next, Error *error) {
    for (const Op *op = resources->plan->ops; op < resources->plan->ops + resources->plan->op_count;
         op++) {
        if (!op_launches_own_kernel(resources->plan, op))
            continue;
        if (!find_record(resources, op, next, error))
            return false;
        records[op->slot].first_start = (unsigned long long)kernels[next].start;
        records[op->slot].last_end = (unsigned long long)kernels[next++].end;
    }
    return true;
}

bool own_times_collect(const Resources *resources, const RawSample *samples, int count,
                       Error *error) {
    int launches = 0;
    for (int i = 0; i < resources->plan->op_count; i++)
        launches += op_launches_own_kernel(resources->plan, &resources->plan->ops[i]);
    if (launches == 0)
        return true;
    if (!recorder_flush(true, error))
        return false;
    if (any_dropped || kernel_count < count * launches)
        return FAIL(error, "CUPTI dropped some of the kernels' records");
    qsort(kernels, (size_t)kernel_count, sizeof *kernels, compare_issue);
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = fill_sample(resources, samples[i].records, kernel_count - (count - i) * launches,
                         error);
    kernel_count = 0;
    return ok;
}
