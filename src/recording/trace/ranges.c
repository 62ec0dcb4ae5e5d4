// The ranges that are kept as such: a data loader's, and those that the program named.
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
        Record mark = {range.start, range.start, .correlation = spare--, .owner = range.owner,
                       .process = range.process};
        mark.name = (uint32_t)names_add(&recording->names, LOADER_BEGINS);
        recording_add(recording, mark);
        mark.start = mark.end = MAX(range.start, range.end - 1);
        mark.correlation = spare--;
        mark.name = (uint32_t)names_add(&recording->names, LOADER_ENDS);
        recording_add(recording, mark);
    }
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
                 ((Range){.when = {time_of(builder, range->start), time_of(builder, range->end)},
                          .name = (int)range->name,
                          .process = range->process,
                          .stem = builder->stems[range->name],
                          .thread = ids_find(&builder->threads, owner_of(range))}));
    }
}
