#include "compare/match.h"

#include <strings.h>

#include "base/alloc.h"
#include "experiment/config/kinds.h"

static Sweep find_sweep(const Sweep *baseline, const Results *run) {
    Sweep sweep = {0};
    while (sweep_next(&sweep, run))
        if (sweep.kind == baseline->kind &&
            ((sweep.alone && baseline->alone) || strcasecmp(sweep.name, baseline->name) == 0))
            break;
    return sweep;
}

static void find_twins(Matching *matching, const Sweep *sweep, int run) {
    KeySet identity = matching->baseline->swept | sweep->swept;
    Names points = {0};
    const Row **rows = NEW(const Row *, sweep->all.count + matching->count);
    for (int i = 0; i < sweep->all.count; i++)
        rows[names_add(&points, point_describe(&sweep->all.at[i]->point, identity).text)] =
            sweep->all.at[i];
    for (Match *match = matching->matches; match < matching->matches + matching->count; match++)
        match->twins[run] =
            rows[names_add(&points, point_describe(&match->row.point, identity).text)];
    matching->identity |= identity;
    names_free(&points);
    free(rows);
}

Matching matching_of(const Sweep *baseline, const Results *runs, int run_count) {
    Matching matching = {baseline, .run_count = run_count,
                         .matches = NEW(Match, baseline->all.count), .count = baseline->all.count};
    for (int i = 0; i < matching.count; i++)
        matching.matches[i] = (Match){*baseline->all.at[i], {baseline->all.at[i]}};
    for (int run = 1; run < run_count; run++) {
        Sweep sweep = find_sweep(baseline, &runs[run]);
        find_twins(&matching, &sweep, run);
        sweep_free(&sweep);
    }
    int kept = 0;
    for (int i = 0; i < matching.count; i++) {
        bool has_twin = false;
        for (int run = 1; run < run_count; run++)
            has_twin |= matching.matches[i].twins[run] != NULL;
        if (has_twin)
            matching.matches[kept++] = matching.matches[i];
    }
    matching.count = kept;
    return matching;
}

void matching_free(Matching *matching) {
    free(matching->matches);
}

int matching_compared(const Matching *matching, int run) {
    int count = 0;
    for (int i = 0; i < matching->count; i++)
        count += matching->matches[i].twins[run] && row_has_figures(&matching->matches[i].row);
    return count;
}

// A key can be idle in some points, so the first that uses it decides.
const Match *matching_difference(const Matching *matching, int run, KeyId id) {
    for (const Match *match = matching->matches; match < matching->matches + matching->count;
         match++) {
        const Row *twin = match->twins[run];
        if (twin && !(idle_keys(&twin->point) & KEY_BIT(id)))
            return points_differ_in(&match->row.point, &twin->point, id) ? match : NULL;
    }
    return NULL;
}
