// The processes that run collectives are the ranks of a job.
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/units.h"
#include "recording/communication.h"
#include "recording/rank.h"
#include "recording/trace/builder.h"

#define LONGEST_RECORDING (INT64_C(1) << 51) // 26 days, so that all the ranks fit end to end

typedef struct {
    int process, rank, clock;
    int gpu;                   // its own number for the first that it uses
    int64_t zero, first, last; // when its recording began, and its records' first and last times
    int64_t shift;             // how much later its records are moved
    bool is_kept;              // as one of the job's ranks
    int source;                // the name of its file, where that is all that it goes by; or NONE
    int gpus[MOST_GPUS];       // by its own number: whether it uses one, and later the job's number
} Process;

// Free the list.
static Process *read_facts(const Recording *recording, int *world) {
    Process *processes = NEW(Process, recording->processes);
    for (int i = 0; i < recording->processes; i++)
        processes[i] = (Process){.process = i,
                                 .rank = NONE,
                                 .gpu = NONE,
                                 .zero = recording->zero,
                                 .first = INT64_MAX,
                                 .source = NONE};
    for (int i = 0; i < recording->facts.count; i++) {
        const Record *fact = &recording->facts.at[i];
        if (fact->kind == RECORD_RANK && fact->amount >= 0 && fact->amount < INT32_MAX) {
            processes[fact->process].rank = (int)fact->amount;
            *world = MAX(*world, (int)MIN(fact->id, INT32_MAX));
        } else if (fact->kind == RECORD_SOURCE) {
            processes[fact->process].source = (int)fact->name;
        } else if (fact->kind == RECORD_CLOCK) {
            processes[fact->process].clock = (int)MIN(fact->owner, UINT16_MAX);
            processes[fact->process].zero = fact->start;
        }
    }
    return processes;
}

static void measure(Records records, Process *processes) {
    for (const Record *record = records.at; record < records.at + records.count; record++) {
        Process *own = &processes[record->process];
        if (record->start > 0) {
            own->first = MIN(own->first, record->start);
            own->last = MAX(own->last, MAX(record->start, record->end));
        }
        if (own->gpu == NONE && record_is_timed_work(record))
            own->gpu = record->device;
    }
}

// Those that do not say their rank go by their files and GPUs. Of two with the same rank, the later
// comes first.
static int by_rank(const void *left, const void *right) {
    const Process *a = *(Process *const *)left;
    const Process *b = *(Process *const *)right;
    if (a->rank != b->rank)
        return (unsigned)a->rank < (unsigned)b->rank ? -1 : 1;
    if (a->rank != NONE && a->first != b->first)
        return a->first > b->first ? -1 : 1;
    return a->clock != b->clock ? a->clock - b->clock
           : a->gpu != b->gpu   ? a->gpu - b->gpu
                                : a->process - b->process;
}

// A number in a file's path may be a machine's, or a setting's, and the processes that a task of
// srun spawns all inherit its number. Two that ran at one time are not one rank, though files that
// each state a rank need not share a clock. The candidates are in order.
static bool shares_a_number(Process **candidates, int count, bool ranks_are_stated) {
    for (int i = 1; i < count; i++)
        if (candidates[i]->rank == candidates[i - 1]->rank &&
            candidates[i]->last > candidates[i - 1]->first &&
            (!ranks_are_stated || candidates[i]->clock == candidates[i - 1]->clock))
            return true;
    return false;
}

// Moves those that are kept to the front, in order, and gives their count.
static int choose_ranks(Recording *recording, Process **candidates, int count, int *world) {
    qsort(candidates, (size_t)count, sizeof(Process *), by_rank);
    if (shares_a_number(candidates, count, *world > 0)) {
        *world = 0;
        for (int i = 0; i < count; i++)
            candidates[i]->rank = NONE;
        qsort(candidates, (size_t)count, sizeof(Process *), by_rank);
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
        int before = kept > 0 ? candidates[kept - 1]->rank : NONE;
        if (candidates[i]->rank == NONE)
            candidates[i]->rank = before + 1;
        else
            candidates[i]->source = NONE;
        if (candidates[i]->rank != before)
            candidates[kept++] = candidates[i];
    }
    if (kept < count)
        recording_note(recording,
                       "some ranks were recorded more than once, so only the latest of each is "
                       "used, and %d %s left out",
                       count - kept, count - kept == 1 ? "is" : "are");
    if (kept > MOST_RANKS)
        recording_note(recording, "only the first %d of its %d ranks are explained", MOST_RANKS,
                       kept);
    return MIN(kept, MOST_RANKS);
}

// Past the limit, a rank's further GPUs count as its first.
static void number_gpus(const Recording *recording, Process *processes, Ranks *ranks) {
    for (const Record *work = recording->work.at; work < recording->work.at + recording->work.count;
         work++)
        if (record_is_timed_work(work))
            processes[work->process].gpus[work->device] = 1;
    for (int i = 0, next = 0; i < ranks->count; i++) {
        Rank *rank = &ranks->at[i];
        int *gpus = processes[rank->process].gpus;
        rank->gpu = next;
        for (int own = 0; own < MOST_GPUS; own++) {
            bool has_room = next == rank->gpu || next + ranks->count - i <= MOST_GPUS;
            gpus[own] = gpus[own] && has_room ? next++ : rank->gpu;
        }
    }
}

static void move_records(Records *records, const Process *processes) {
    int count = 0;
    for (int i = 0; i < records->count; i++) {
        Record record = records->at[i];
        const Process *own = &processes[record.process];
        if (!own->is_kept)
            continue;
        if (record.start > 0) {
            record.end =
                MIN(MAX(record.start, record.end), own->first + LONGEST_RECORDING) + own->shift;
            record.start = MIN(record.start, own->first + LONGEST_RECORDING) + own->shift;
        }
        record.device = (uint8_t)own->gpus[record.device];
        records->at[count++] = record;
    }
    records->count = count;
}

static void note_shared_gpus(Recording *recording, Process **chosen, int count) {
    Ids gpus = {0};
    for (int i = 0; i < count; i++)
        ids_add(&gpus, key_of_pair((uint32_t)chosen[i]->clock, (uint32_t)chosen[i]->gpu));
    if (gpus.count < count)
        recording_note(recording, "some ranks take turns at one GPU, which makes their collectives "
                                  "slow, and each is replayed as if it had its own");
    ids_free(&gpus);
}

static void lay_out(Recording *recording, Process *processes, Process **chosen, Ranks *ranks) {
    int64_t next = recording->zero + SECOND;
    for (int i = 0; i < ranks->count; i++) {
        Process *own = chosen[i];
        own->is_kept = true;
        own->shift = next - own->first;
        next += MIN(own->last - own->first, LONGEST_RECORDING) + SECOND;
        ranks->at[i] = (Rank){.number = own->rank,
                              .process = own->process,
                              .clock = own->clock,
                              .source = own->source,
                              .shift = ns_to_us(own->shift + own->zero - recording->zero),
                              .began = ns_to_us(own->zero)};
    }
    number_gpus(recording, processes, ranks);
    Records *lists[] = {&recording->calls, &recording->work, &recording->ranges,
                        &recording->samples};
    for (int i = 0; i < COUNT_OF(lists); i++)
        move_records(lists[i], processes);
}

Ranks lay_out_ranks(Recording *recording) {
    Ranks ranks = {0};
    Ids communicating = communicating_processes(recording);
    int count = communicating.count;
    if (count == 0)
        return ranks;
    Process *processes = read_facts(recording, &ranks.world);
    Process **chosen = NEW(Process *, count);
    for (int i = 0; i < count; i++)
        chosen[i] = &processes[communicating.keys[i]];
    if (count > 1) {
        const Records lists[] = {recording->calls, recording->work, recording->ranges,
                                 recording->samples};
        for (int i = 0; i < COUNT_OF(lists); i++)
            measure(lists[i], processes);
        ranks.count = choose_ranks(recording, chosen, count, &ranks.world);
        ranks.at = NEW(Rank, ranks.count);
        note_shared_gpus(recording, chosen, ranks.count);
        lay_out(recording, processes, chosen, &ranks);
    } else if (ranks.world > 1) {
        recording_note(recording,
                       "this is only rank %d of %d, so its collectives include its waits for the "
                       "others, and a saving needs the same fix on each. Explain the ranks' "
                       "recordings together to see who holds whom up",
                       chosen[0]->rank, ranks.world);
    }
    ids_free(&communicating);
    free(processes);
    free(chosen);
    return ranks;
}

void keep_ranks(Trace *trace, const bool *is_kept) {
    Ranks *ranks = &trace->ranks;
    bool *has_rank = NEW(bool, UINT16_MAX + 1); // by process
    int count = 0;
    for (int i = 0; i < ranks->count; i++)
        if (is_kept[i]) {
            has_rank[ranks->at[i].process] = true;
            ranks->at[count++] = ranks->at[i];
        }
    ranks->count = count;
    int *kept = NEW(int, trace->plan.op_count);
    count = 0;
    for (int i = 0; i < trace->plan.op_count; i++)
        if (has_rank[stream_of(&trace->plan, &trace->plan.ops[i])->process])
            kept[count++] = i;
    trace_keep(trace, kept, count);
    free(kept);
    free(has_rank);
}

static void move_ranges(Range *ranges, int count, int process, double later) {
    for (int i = 0; i < count; i++)
        if (ranges[i].process == process)
            ranges[i].when = (Interval){ranges[i].when.from + later, ranges[i].when.to + later};
}

void move_rank(Trace *trace, int rank, double later) {
    const Rank *own = &trace->ranks.at[rank];
    bool *is_moved = NEW(bool, trace->plan.thread_count);
    for (int i = own->first; i < own->end; i++) {
        OpTimes *times = &trace->times[i];
        *times = (OpTimes){times->called + later, times->returned + later, times->start + later,
                           times->end + later, times->block_time};
        int thread = trace->plan.ops[i].thread;
        for (int slice = 0; !is_moved[thread] && slice < trace->slices[thread].count; slice++)
            trace->slices[thread].at[slice].start += later;
        is_moved[thread] = true;
    }
    move_ranges(trace->ranges, trace->range_count, own->process, later);
    move_ranges(trace->runs, trace->run_count, own->process, later);
    free(is_moved);
}
