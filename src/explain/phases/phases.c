#include "explain/phases/phases.h"

#include "base/alloc.h"

const char *const phase_names[] = {"start-up", "loop", "end", NULL};
ONE_ROW_EACH(phase_names, PHASE_KINDS);

// A pass counts for the piece that holds its middle.
static void add_piece(Phases *phases, PhaseKind kind, Interval piece, const Passes *passes,
                      bool is_window) {
    if (interval_length(piece) <= 0 || phases->count == MOST_PHASES)
        return;
    int count = 0;
    double time = 0;
    for (int i = 0; passes && i < passes->count; i++) {
        double middle = (passes->bounds[i] + passes->bounds[i + 1]) / 2;
        if (middle >= piece.from && middle <= piece.to) {
            count++;
            time += passes->bounds[i + 1] - passes->bounds[i];
        }
    }
    phases->at[phases->count++] = (Phase){.kind = kind,
                                          .start = piece.from,
                                          .end = piece.to,
                                          .pass_count = count > 0 ? count : NONE,
                                          .pass = count > 0 ? time / count : NAN,
                                          .is_window = is_window};
}

static void add_phase(Phases *phases, PhaseKind kind, Interval time, const Passes *passes,
                      Interval window) {
    add_piece(phases, kind, interval_within(time, (Interval){-INFINITY, window.from}), passes,
              false);
    add_piece(phases, kind, interval_within(time, window), passes, true);
    add_piece(phases, kind, interval_within(time, (Interval){window.to, INFINITY}), passes, false);
}

void list_phases(const Course *course, Interval all, Interval window, Phases *phases) {
    phases->count = 0;
    double since = fmin(all.from, window.from);
    for (int i = 0; i < course->loop_count || i == 0; i++) {
        const Passes *passes = course->loop_count > 0 ? &course->loops[i] : NULL;
        Interval loop = passes ? time_of_passes(passes) : course->main;
        loop.from = fmax(loop.from, since);
        add_phase(phases, PHASE_START_UP, (Interval){since, loop.from}, NULL, window);
        add_phase(phases, PHASE_LOOP, loop, passes, window);
        since = fmax(since, loop.to);
    }
    add_phase(phases, PHASE_END, (Interval){since, fmax(all.to, window.to)}, NULL, window);
}
