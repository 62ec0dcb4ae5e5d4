#include "explain/loops/phases.h"

#include <sys/param.h>

#include "base/alloc.h"

const char *const phase_names[] = {"start-up", "loop", "end", NULL};
ONE_ROW_EACH(phase_names, PHASE_KINDS);

// A pass counts for the piece that holds its middle. `passes` may be NULL.
static Phase phase_of(const Trace *trace, PhaseKind kind, Interval piece, const Passes *passes) {
    int count = 0;
    double time = 0;
    for (int i = 0; passes && i < passes->count; i++)
        if (interval_holds(piece, interval_middle(time_of_pass(passes, i)))) {
            count++;
            time += interval_length(time_of_pass(passes, i));
        }
    const Site *site = passes && passes->site ? &trace->sites[passes->site - 1] : NULL;
    Phase phase = {.kind = kind,
                   .start = piece.from,
                   .end = piece.to,
                   .pass_count = count > 0 ? count : NONE,
                   .pass = count > 0 ? time / count : NAN,
                   .line = site && site->line > 0 ? site->line : NONE};
    SET_TEXT(phase.file, "%s", site ? site->file : "");
    return phase;
}

static void add_phase(Phases *phases, const Trace *trace, PhaseKind kind, Interval time,
                      const Passes *passes, Interval window) {
    enum { BEFORE_WINDOW, IN_WINDOW, AFTER_WINDOW, SIDES };
    const Interval sides[SIDES] = {{-INFINITY, window.from}, window, {window.to, INFINITY}};
    for (int side = 0; side < SIDES && phases->count < MOST_PHASES; side++) {
        Interval piece = interval_within(time, sides[side]);
        if (interval_length(piece) > 0) {
            phases->at[phases->count] = phase_of(trace, kind, piece, passes);
            phases->at[phases->count++].is_window = side == IN_WINDOW;
        }
    }
}

static void add_pass(Phases *phases, PhaseKind kind, Interval time, Interval window,
                     int most_in_a_row) {
    PassRow own = {.kind = kind,
                   .start = time.from,
                   .is_window = interval_holds(window, interval_middle(time))};
    PassRow *row = &phases->passes[MAX(0, phases->pass_row_count - 1)];
    bool is_new = phases->pass_row_count == 0 || row->count >= most_in_a_row || row->kind != kind ||
                  row->is_window != own.is_window;
    if (is_new && phases->pass_row_count < MOST_PASS_ROWS) {
        row = &phases->passes[phases->pass_row_count++];
        *row = own;
    }
    row->mean += (interval_length(time) - row->mean) / ++row->count;
    row->longest = fmax(row->longest, interval_length(time));
}

static void list_passes(const SteadyLoops *steady, Interval window, Phases *phases) {
    enum { ROWS_WANTED = 300 }; // as many bars as a page has room for
    int count = 0;
    for (const Passes *loop = steady->loops; loop < steady->loops + steady->loop_count; loop++)
        count += loop->warm_up_count + loop->count;
    int most_in_a_row = howmany(count, ROWS_WANTED);
    for (const Passes *loop = steady->loops; loop < steady->loops + steady->loop_count; loop++) {
        for (int i = 0; i < loop->warm_up_count; i++) {
            double end = i + 1 < loop->warm_up_count ? loop->warm_up[i + 1] : loop->bounds[0];
            add_pass(phases, PHASE_START_UP, (Interval){loop->warm_up[i], end}, window,
                     most_in_a_row);
        }
        for (int i = 0; i < loop->count; i++)
            add_pass(phases, PHASE_LOOP, time_of_pass(loop, i), window, most_in_a_row);
    }
}

void list_phases(const Trace *trace, const SteadyLoops *steady, Interval all, Interval window,
                 Phases *phases) {
    phases->count = phases->pass_row_count = 0;
    list_passes(steady, window, phases);
    double since = fmin(all.from, window.from);
    for (int i = 0; i < steady->loop_count || i == 0; i++) {
        const Passes *passes = steady->loop_count > 0 ? &steady->loops[i] : NULL;
        Interval loop = passes ? time_of_passes(passes) : steady->main;
        loop.from = fmax(loop.from, since);
        add_phase(phases, trace, PHASE_START_UP, (Interval){since, loop.from}, NULL, window);
        add_phase(phases, trace, PHASE_LOOP, loop, passes, window);
        since = fmax(since, loop.to);
    }
    add_phase(phases, trace, PHASE_END, (Interval){since, fmax(all.to, window.to)}, NULL, window);
}
