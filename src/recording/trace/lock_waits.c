// A thread can wait for the GPU with no call: it queues a host function behind its work, and sleeps
// on a lock that this function releases. JAX's block_until_ready does that. Such a sleep shows in
// the samples, and gets a call here, so that the replay makes it as long as the work.
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "recording/trace/builder.h"

// Samples in a row that find one thread asleep on one lock.
typedef struct {
    const Record *first, *last;
    int64_t after, before; // the thread's samples on either side
} Sleep;

static int by_thread_and_start(const void *left, const void *right) {
    const Record *a = left;
    const Record *b = right;
    if (owner_of(a) != owner_of(b))
        return owner_of(a) > owner_of(b) ? 1 : -1;
    return (a->start > b->start) - (a->start < b->start);
}

static int earliest_end_first(const void *left, const void *right) {
    int64_t a = ((const Record *)left)->end;
    int64_t b = ((const Record *)right)->end;
    return (a > b) - (a < b);
}

// A copy of the records for which `keeps` is true. Free the list.
static Records sorted_copy(Records all, bool (*keeps)(const Record *record),
                           int (*compare)(const void *, const void *)) {
    Records kept = {.at = NEW(Record, 1)};
    for (int i = 0; i < all.count; i++)
        if (keeps(&all.at[i]))
            PUSH(kept.at, kept.count, all.at[i]);
    qsort(kept.at, (size_t)kept.count, sizeof *kept.at, compare);
    return kept;
}

static bool is_host_function(const Record *record) {
    return record->kind == RECORD_HOST_FUNCTION && record->start > 0;
}

static bool has_a_stack(const Record *sample) {
    return sample->id != 0;
}

// How many start before this time, or end before it.
static int count_before(Records records, int64_t time, bool by_end) {
    int first = 0;
    for (int end = records.count; first < end;) {
        int middle = (first + end) / 2;
        if ((by_end ? records.at[middle].end : records.at[middle].start) < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

// A host function must have ended as the sleep did, and the process must have made no call since
// the sleeper's own last. Gives a record with no name, or with no end if the sleep was no wait.
static Record wait_for(Sleep sleep, Records calls, Records functions) {
    const Record *first = sleep.first;
    int64_t waking = (int64_t)LONGEST_WAKING_US * MICROSECOND;
    int made = count_before(calls, first->start, false);
    int ended = count_before(functions, sleep.last->start - waking, true);
    while (ended < functions.count && functions.at[ended].end < sleep.before &&
           functions.at[ended].process != first->process)
        ended++;
    if (made == 0 || ended == functions.count)
        return (Record){0};
    const Record *call = &calls.at[made - 1];
    int64_t woken = MAX(functions.at[ended].end, sleep.last->start);
    bool is_quiet = made == calls.count || calls.at[made].start > woken;
    if (owner_of(call) != owner_of(first) || call->end >= first->start || !is_quiet ||
        woken >= sleep.before || functions.at[ended].end < first->start)
        return (Record){0};
    int64_t awake = MAX(call->end, sleep.after);
    return (Record){.start = awake + (first->start - awake) / 2,
                    .end = woken,
                    .owner = first->owner,
                    .id = first->id,
                    .process = first->process};
}

// The sleep that begins with this sample. It ends at the next call, if not before.
static Sleep sleep_from(const Record *first, Records samples, Records calls) {
    const Record *end = samples.at + samples.count;
    int made = count_before(calls, first->start, false);
    int64_t next_call = made < calls.count ? calls.at[made].start : INT64_MAX;
    Sleep sleep = {.first = first, .last = first, .before = next_call};
    if (first > samples.at && owner_of(first - 1) == owner_of(first))
        sleep.after = first[-1].start;
    for (const Record *next = first + 1; next < end && owner_of(next) == owner_of(first);
         sleep.last = next++)
        if (next->variety != STATE_LOCK || next->id != first->id || next->start >= next_call) {
            sleep.before = next->start;
            break;
        }
    return sleep;
}

void add_lock_waits(Recording *recording) {
    Records functions = sorted_copy(recording->work, is_host_function, earliest_end_first);
    Records samples = sorted_copy(functions.count > 0 ? recording->samples : (Records){0},
                                  has_a_stack, by_thread_and_start);
    int call_count = recording->calls.count;
    uint32_t spare = UINT32_MAX / 4 * 3;
    for (const Record *sample = samples.at; sample < samples.at + samples.count; sample++) {
        if (sample->variety != STATE_LOCK)
            continue;
        Records calls = {recording->calls.at, call_count};
        Sleep sleep = sleep_from(sample, samples, calls);
        Record wait = wait_for(sleep, calls, functions);
        sample = sleep.last;
        if (wait.end == 0)
            continue;
        wait.correlation = spare--;
        wait.name = (uint32_t)names_add(&recording->names, LOCK_WAIT);
        recording_add(recording, wait);
    }
    if (recording->calls.count > call_count)
        recording_sort(recording);
    free(functions.at);
    free(samples.at);
}
