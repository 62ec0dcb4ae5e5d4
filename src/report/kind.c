#include "report/kind.h"

#include "report/prose.h"

enum { MOST_SETTINGS = 8 };

Rows narrow_conclusion(Document *out, const Sweep *sweep, const Row *row, KeySet loose) {
    if (sweep->swept & ~loose)
        say(out, 0, "For %s:", point_describe(&row->point, sweep->swept & ~loose).text);
    return rows_like(sweep->good, row, loose);
}

void conclude_each(Document *out, const Sweep *sweep, KeySet loose,
                   void (*conclude)(Document *out, Rows rows)) {
    Rows settings = rows_distinct(sweep->good, loose);
    int all = settings.count;
    rows_thin(&settings, MOST_SETTINGS);
    for (int i = 0; i < settings.count; i++) {
        if (i > 0)
            add_gap(out);
        Rows rows = narrow_conclusion(out, sweep, settings.at[i], loose);
        conclude(out, rows);
        rows_free(&rows);
    }
    if (all > settings.count)
        say(out, 0, "These are %d of %d settings.", settings.count, all)->see_also = ALL_IN_SUMMARY;
    rows_free(&settings);
}
