#include "report/kind.h"

#include "report/prose.h"

enum { MOST_SETTINGS = 8 };

const KindReport *const kind_reports[KIND_COUNT] = {
    [KIND_FANOUT] = &fanout_kind,         [KIND_LATENCY] = &latency_kind,
    [KIND_BLOCKING] = &blocking_kind,     [KIND_CPU_OVERLAP] = &cpu_overlap_kind,
    [KIND_PIPELINE] = &pipeline_kind,     [KIND_LOOP] = &loop_kind,
    [KIND_OWN_KERNEL] = &own_kernel_kind, [KIND_TRACE] = &trace_kind,
};

Rows narrow_conclusion(FILE *out, const Sweep *sweep, const Row *row, KeySet loose) {
    if (sweep->swept & ~loose)
        say(out, 0, "For %s:", point_describe(&row->point, sweep->swept & ~loose).text);
    return rows_like(sweep->good, row, loose);
}

void conclude_each(FILE *out, const Sweep *sweep, KeySet loose,
                   void (*conclude)(FILE *out, Rows rows)) {
    Rows settings = rows_distinct(sweep->good, loose);
    int all = settings.count;
    rows_thin(&settings, MOST_SETTINGS);
    for (int i = 0; i < settings.count; i++) {
        fputs(i > 0 ? "\n" : "", out);
        Rows rows = narrow_conclusion(out, sweep, settings.at[i], loose);
        conclude(out, rows);
        rows_free(&rows);
    }
    if (all > settings.count)
        say(out, 0, "These are %d of %d settings; summary.csv has them all.", settings.count, all);
    rows_free(&settings);
}
