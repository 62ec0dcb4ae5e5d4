// What a report says of the samples that met a busy core.
#include "core_probe.h"
#include "experiment/config/launch.h"
#include "report/prose.h"

#define WORTH_TELLING 0.01

typedef struct {
    double samples, busy_samples;
    double issuing, added; // over the points that have both quiet samples and busy ones
    int never_quiet;
} Tally;

static bool is_launch_bound(const Row *row) {
    return row_has_figures(row) && row->verdict.limit == LIMIT_LAUNCH &&
           !launch_of(&row->point)->gated && row->point.start != START_COLD &&
           row->figures.submit >= ISSUING_SHARE * row->figures.wall.median;
}

static void count_row(Tally *tally, const Figures *figures) {
    tally->samples += figures->samples;
    tally->busy_samples += figures->samples * figures->busy_percent / 100;
    tally->never_quiet += figures->busy_percent == 100;
    if (figures->busy_percent > 0 && figures->busy_percent < 100) {
        tally->issuing += figures->submit;
        tally->added += figures->busy_wall - figures->wall.median;
    }
}

void tell_of_busy_host(Document *out, const Results *results) {
    Tally tally = {0};
    for (const Row *row = results->rows; row < results->rows + results->row_count; row++)
        if (is_launch_bound(row) && !isnan(row->figures.busy_percent))
            count_row(&tally, &row->figures);
    if (tally.busy_samples > WORTH_TELLING * tally.samples &&
        tally.added > WORTH_TELLING * tally.issuing)
        say(out, 0,
            "Launches were %.0f%% slower while other work shared the CPU's core. That was so for "
            "%.0f%% of the launch-bound samples, and these figures leave them out.",
            100 * tally.added / tally.issuing, 100 * tally.busy_samples / tally.samples);
    if (tally.never_quiet > 0)
        say(out, 0,
            "%d launch-bound point%s never met a quiet core, and may read too high. A longer "
            "max_time gives more chances.",
            tally.never_quiet, plural(tally.never_quiet));
}
