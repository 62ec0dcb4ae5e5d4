// What an experiment comes to, in prose.
#include "experiment/config/kinds.h"
#include "report/kind.h"
#include "report/prose.h"

static void conclude(Document *out, const Sweep *sweep) {
    if (sweep->results->meta.source == SOURCE_PREDICTED)
        say(out, 0, "All of this is predicted.%s",
            sweep->good.count > 1 && !isnan(sweep->good.at[0]->figures.wall.low)
                ? " +/- is how far a measurement may differ."
                : "");
    if (!sweep->one_point)
        kind_reports[sweep->kind]->conclude(out, sweep);
    else if (kinds[sweep->kind].tries_cures)
        tell_finding(out, sweep, sweep->good.at[0]);
}

void tell_conclusion(Document *out, const Sweep *sweep) {
    tell_missing(out, sweep);
    if (sweep->is_in_doubt)
        say(out, 0,
            "Figures that break a law cannot all be right, so no conclusion is drawn from this "
            "experiment. If nothing else is using the GPU and a new run breaks the law too, the "
            "fault is streamlab's.");
    else if (sweep->good.count > 0)
        conclude(out, sweep);
}
