#include "report/prose.h"

#include <stdarg.h>

#include "base/memo.h"
#include "kinds/kinds.h"
#include "report/findings.h"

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
    SET_TEXT(text.text, "%s %s %s%s%s", source_names[meta->source],
             meta->source == SOURCE_PREDICTED ? "for" : "on", meta->device.name,
             *meta->predicted_for ? ", beside the prediction for " : "", meta->predicted_for);
    return text;
}

char *conclusion_of(const Study *study) {
    Memo memo;
    FILE *out = memo_open(&memo);
    print_missing(out, study);
    if (study->good.count > 0 && study->results->meta.source == SOURCE_PREDICTED)
        say(out, 0, "All of this is predicted.");
    if (study->good.count > 0 && study->one_point && kinds[study->kind]->tries_cures)
        print_finding(out, study, study->good.at[0]);
    else if (study->good.count > 0 && (!study->one_point || study->kind == KIND_TRACE))
        kinds[study->kind]->conclude(out, study);
    return memo_close(&memo);
}
