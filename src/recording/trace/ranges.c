// What a thread was in the middle of when it made each call: an operator, a range that the program
// named, and a frame of the user's own code.
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "recording/trace/builder.h"

// Between the two calls, the loader's work is a gap like any other work of the host's.
void mark_loaders(Recording *recording) {
    uint32_t spare = UINT32_MAX / 2;
    for (int i = 0; i < recording->ranges.count; i++) {
        Record range = recording->ranges.at[i];
        if (!record_is_named(&range) || !strstr(recording->names.at[range.name], OWN_LOADER))
            continue;
        Record mark = {range.start, range.start, .correlation = spare--, range.owner,
                       .process = range.process};
        mark.name = (uint32_t)names_add(&recording->names, LOADER_BEGINS);
        recording_add(recording, mark);
        mark.start = mark.end = MAX(range.start, range.end - 1);
        mark.correlation = spare--;
        mark.name = (uint32_t)names_add(&recording->names, LOADER_ENDS);
        recording_add(recording, mark);
    }
}

// An open range, with what holds for a call that it is the innermost range around.
typedef struct {
    int64_t end;
    int site, range;
    Authorship authorship; // of the site
    bool in_aten;
} Level;

typedef struct {
    Level *levels;
    int depth, most;
    int operators, frames; // entered since its last call
} Thread;

typedef struct {
    const Names *names;
    const Trace *trace;
    Ids ids;
    Thread *threads;
} Walk;

static Thread *thread_of(Walk *walk, const Record *record) {
    int known = walk->ids.count;
    int index = ids_add(&walk->ids, key_of_pair(record->process, record->owner));
    if (index == known)
        PUSH(walk->threads, known, (Thread){0});
    return &walk->threads[index];
}

static Level level_at(Thread *thread, int64_t time) {
    while (thread->depth > 0 && thread->levels[thread->depth - 1].end <= time)
        thread->depth--;
    return thread->depth > 0 ? thread->levels[thread->depth - 1]
                             : (Level){.site = NONE, .range = NONE};
}

static int site_in(const Walk *walk, const Record *record) {
    return record->id > 0 && record->id <= (uint32_t)walk->trace->site_count ? (int)record->id - 1
                                                                             : NONE;
}

// The outermost aten operator is the one that the user wrote: aten::item, and not the
// aten::_local_scalar_dense within it.
static void enter(Walk *walk, const Record *range) {
    Thread *thread = thread_of(walk, range);
    Level level = level_at(thread, range->start);
    level.end = range->end;
    int site = range->variety == RANGE_FRAME ? site_in(walk, range) : NONE;
    if (site != NONE && walk->trace->sites[site].authorship >= level.authorship) {
        level.site = site;
        level.authorship = walk->trace->sites[site].authorship;
    }
    if (range->variety != RANGE_FRAME && !level.in_aten) {
        level.range = (int)range->name;
        level.in_aten = strncmp(walk->names->at[range->name], "aten::", strlen("aten::")) == 0;
    }
    thread->operators += range->variety != RANGE_FRAME;
    thread->frames += range->variety == RANGE_FRAME;
    if (thread->depth == thread->most)
        PUSH(thread->levels, thread->most, level);
    thread->levels[thread->depth++] = level;
}

static Origin origin_of(Walk *walk, const Record *call) {
    Thread *thread = thread_of(walk, call);
    Level level = level_at(thread, call->start);
    Origin origin = {site_in(walk, call) == NONE ? level.site : site_in(walk, call), level.range,
                     (uint16_t)MIN(thread->operators, UINT16_MAX),
                     .frames = (uint16_t)MIN(thread->frames, UINT16_MAX)};
    thread->operators = thread->frames = 0;
    return origin;
}

Origin *origins_of_calls(const Recording *recording, const Trace *trace) {
    Walk walk = {.names = &recording->names, .trace = trace};
    Origin *origins = NEW(Origin, recording->calls.count);
    for (int i = 0, next = 0; i < recording->calls.count; i++) {
        const Record *call = &recording->calls.at[i];
        while (next < recording->ranges.count && recording->ranges.at[next].start <= call->start)
            enter(&walk, &recording->ranges.at[next++]);
        origins[i] = origin_of(&walk, call);
    }
    for (int i = 0; i < walk.ids.count; i++)
        free(walk.threads[i].levels);
    free(walk.threads);
    ids_free(&walk.ids);
    return origins;
}

void keep_ranges(Builder *builder, const char *wanted) {
    const Recording *recording = builder->recording;
    Trace *trace = &builder->trace;
    for (int i = 0; i < recording->ranges.count; i++) {
        const Record *range = &recording->ranges.at[i];
        if (range->variety == RANGE_NAMED ||
            (wanted && record_is_named(range) &&
             range_is_called(recording->names.at[range->name], wanted)))
            PUSH(trace->ranges, trace->range_count,
                 ((Range){{time_of(builder, range->start), time_of(builder, range->end)},
                          (int)range->name,
                          range->process,
                          ids_find(&builder->threads, key_of_pair(range->process, range->owner))}));
    }
}
