#include "explain/loops/phases.h"

#include <sys/param.h>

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
                                          .is_window = is_window,
                                          .line = NONE};
}

static void add_phase(Phases *phases, PhaseKind kind, Interval time, const Passes *passes,
                      Interval window) {
    add_piece(phases, kind, interval_within(time, (Interval){-INFINITY, window.from}), passes,
              false);
    add_piece(phases, kind, interval_within(time, window), passes, true);
    add_piece(phases, kind, interval_within(time, (Interval){window.to, INFINITY}), passes, false);
}

static void add_pass(Phases *phases, PhaseKind kind, Interval time, Interval window,
                     int most_in_a_row) {
    double middle = (time.from + time.to) / 2;
    PassRow own = {.kind = kind,
                   .start = time.from,
                   .is_window = middle >= window.from && middle <= window.to};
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
    phases->pass_row_count = 0;
    for (const Passes *loop = steady->loops; loop < steady->loops + steady->loop_count; loop++) {
        for (int i = 0; i < loop->warm_up_count; i++) {
            double end = i + 1 < loop->warm_up_count ? loop->warm_up[i + 1] : loop->bounds[0];
            add_pass(phases, PHASE_START_UP, (Interval){loop->warm_up[i], end}, window,
                     howmany(count, ROWS_WANTED));
        }
        for (int i = 0; i < loop->count; i++)
            add_pass(phases, PHASE_LOOP, (Interval){loop->bounds[i], loop->bounds[i + 1]}, window,
                     howmany(count, ROWS_WANTED));
    }
}

static void name_line(const Site *site, Phase *first, const Phase *end) {
    for (Phase *phase = first; phase < end; phase++) {
        SET_TEXT(phase->file, "%s", site->file);
        phase->line = site->line > 0 ? site->line : NONE;
    }
}

void list_phases(const Trace *trace, const SteadyLoops *steady, Interval all, Interval window,
                 Phases *phases) {
    list_passes(steady, window, phases);
    phases->count = 0;
    double since = fmin(all.from, window.from);
    for (int i = 0; i < steady->loop_count || i == 0; i++) {
        const Passes *passes = steady->loop_count > 0 ? &steady->loops[i] : NULL;
        Interval loop = passes ? time_of_passes(passes) : steady->main;
        loop.from = fmax(loop.from, since);
        add_phase(phases, PHASE_START_UP, (Interval){since, loop.from}, NULL, window);
        Phase *first = phases->at + phases->count;
        add_phase(phases, PHASE_LOOP, loop, passes, window);
        if (passes && passes->site)
            name_line(&trace->sites[passes->site - 1], first, phases->at + phases->count);
        since = fmax(since, loop.to);
    }
    add_phase(phases, PHASE_END, (Interval){since, fmax(all.to, window.to)}, NULL, window);
}
