#include "report/prose.h"

#include <stdarg.h>

#include "base/memo.h"
#include "experiment/config/kinds.h"
#include "report/findings.h"
#include "report/kind.h"

void say(FILE *out, int indent, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(out, "%*s", indent, "");
    vfprintf(out, format, arguments);
    fputc('\n', out);
    va_end(arguments);
}

Description provenance(const Meta *meta) {
    Description text;
    SET_TEXT(text.text, "%s %s %s%s%s",
             meta->recorder == BY_STREAMLAB
                 ? source_names[meta->source]
                 : label("recorded by %s", recorder_names[meta->recorder]).text,
             meta->source == SOURCE_PREDICTED ? "for" : "on", meta->device.name,
             *meta->predicted_for ? ", beside the prediction for " : "", meta->predicted_for);
    return text;
}

static void conclude(FILE *out, const Sweep *sweep) {
    if (sweep->results->meta.source == SOURCE_PREDICTED)
        say(out, 0, "All of this is predicted.%s",
            sweep->good.count > 1 && !isnan(sweep->good.at[0]->figures.wall.low)
                ? " +/- is how far a measurement may differ."
                : "");
    if (sweep->one_point && kinds[sweep->kind].tries_cures)
        print_finding(out, sweep, sweep->good.at[0]);
    else if (!sweep->one_point)
        kind_reports[sweep->kind]->conclude(out, sweep);
}

char *conclusion_of(const Sweep *sweep) {
    Memo memo;
    FILE *out = memo_open(&memo);
    print_missing(out, sweep);
    if (sweep->is_in_doubt)
        say(out, 0,
            "Figures that break a law cannot all be right, so no conclusion is drawn from this "
            "experiment. If nothing else is using the GPU and a new run breaks the law too, the "
            "fault is streamlab's.");
    else if (sweep->good.count > 0)
        conclude(out, sweep);
    return memo_close(&memo);
}
