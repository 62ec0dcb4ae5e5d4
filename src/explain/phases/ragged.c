// Loops whose turns differ in length. Their marker comes at uneven steps, so each turn is known by
// the kinds of launch that it holds.
#include <sys/param.h>

#include "base/alloc.h"
#include "explain/phases/turns.h"

typedef struct {
    int kind, count;
    int first, last;
} Sighting;

typedef struct {
    const int *kinds;
    int *turn_seen_in; // by kind: the first launch of the latest turn that had it, plus 1
    bool *in_pattern;
    int pattern_size;
} Contents;

static void take_as_pattern(Contents *contents, Stretch turn) {
    for (int i = turn.first; i < turn.end; i++) {
        contents->pattern_size += !contents->in_pattern[contents->kinds[i]];
        contents->in_pattern[contents->kinds[i]] = true;
    }
}

// Each turn may be asked about once.
static bool has_the_patterns_kinds(Contents *contents, Stretch turn) {
    int own = 0;
    int shared = 0;
    for (int i = turn.first; i < turn.end; i++) {
        int kind = contents->kinds[i];
        if (contents->turn_seen_in[kind] == turn.first + 1)
            continue;
        contents->turn_seen_in[kind] = turn.first + 1;
        own++;
        shared += contents->in_pattern[kind];
    }
    return shared >= ALIKE * MAX(own, contents->pattern_size);
}

// The last turn has no next mark. It ends with the last launch of the kind that ends the others.
static int end_of_last_turn(const Contents *contents, int start, Stretch within) {
    int end = start + 1;
    for (int i = start; i < within.end && contents->in_pattern[contents->kinds[i]]; i++)
        if (contents->kinds[i] == contents->kinds[start - 1])
            end = i + 1;
    return end;
}

// Every turn must be like the middle one, though the last may be cut short.
static Turns turns_from(const Launches *launches, Sighting marker, Stretch within) {
    int kind_count = launches->kind_counts[BY_NAME];
    Contents contents = {.kinds = launches->kinds[BY_NAME],
                         .turn_seen_in = NEW(int, kind_count),
                         .in_pattern = NEW(bool, kind_count)};
    Turns turns = {.starts = NEW(int, marker.count + 1), .sorting = BY_NAME};
    int *starts = turns.starts;
    for (int i = marker.first, mark = 0; i <= marker.last; i++)
        if (contents.kinds[i] == marker.kind)
            starts[mark++] = i;
    int middle = (marker.count - 1) / 2;
    take_as_pattern(&contents, (Stretch){starts[middle], starts[middle + 1]});
    starts[marker.count] = end_of_last_turn(&contents, marker.last, within);
    while (
        turns.count < marker.count &&
        has_the_patterns_kinds(&contents, (Stretch){starts[turns.count], starts[turns.count + 1]}))
        turns.count++;
    turns.held = starts[turns.count] - starts[0];
    turns.step = turns.held / MAX(1, turns.count);
    if (turns.count < MAX(FEWEST_TURNS, marker.count - 1))
        turns_free(&turns);
    free(contents.turn_seen_in);
    free(contents.in_pattern);
    return turns;
}

// Kinds that come as often as each other mark the same loop, whose turns start with the earliest.
static int rarest_then_earliest(const void *left, const void *right) {
    const Sighting *a = left;
    const Sighting *b = right;
    return a->count != b->count ? a->count - b->count : a->first - b->first;
}

int find_ragged_turns(const Launches *launches, Stretch within, Turns found[MOST_RAGGED]) {
    int kind_count = launches->kind_counts[BY_NAME];
    Sighting *seen = NEW(Sighting, kind_count);
    for (int i = within.first; i < within.end; i++) {
        int kind = launches->kinds[BY_NAME][i];
        seen[kind] = (Sighting){.kind = kind,
                                .count = seen[kind].count + 1,
                                .first = seen[kind].count > 0 ? seen[kind].first : i,
                                .last = i};
    }
    qsort(seen, (size_t)kind_count, sizeof *seen, rarest_then_earliest);
    int count = 0;
    for (int i = 0, tried = 0, last_tried = 0; i < kind_count && tried < MOST_RAGGED; i++) {
        bool is_wide = 2 * (seen[i].last - seen[i].first) >= within.end - within.first;
        if (seen[i].count < FEWEST_TURNS || seen[i].count == last_tried || !is_wide)
            continue;
        tried++;
        last_tried = seen[i].count;
        found[count] = turns_from(launches, seen[i], within);
        count += found[count].count > 0;
    }
    free(seen);
    return count;
}
