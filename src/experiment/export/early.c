// With dependent launch, the plan marks each kernel that may start early. An export has loops, so
// it needs those marks as a condition on the worker `w` and on `pass`, such as "pass >= 1".
#include "experiment/export/launches.h"

#include <string.h>

#include "base/memo.h"

// A row of marks for each worker that runs the step, with one for each pass.
typedef struct {
    bool *at;
    int rows, passes;
} Marks;

static Marks marks_of(const Subject *subject, const Step *step) {
    Marks marks = {.rows = step->target < 0 ? subject->workers : 1,
                   .passes = (int)subject->point->repeat};
    marks.at = NEW(bool, marks.rows *marks.passes);
    int *passes_seen = NEW(int, marks.rows);
    const Plan *plan = &subject->plan;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        int row = step->target < 0 ? op->worker : 0;
        if (op->task == step_index(subject, step))
            marks.at[row * marks.passes + passes_seen[row]++] = op->dependent;
    }
    free(passes_seen);
    return marks;
}

// Empty when the range from `first` up to `end` is all that there is.
static Label range_test(const char *name, int first, int end, int count) {
    if (end - first == count)
        return (Label){""};
    if (end == count)
        return label("%s >= %d", name, first);
    if (end - first == 1)
        return label("%s == %d", name, first);
    return first == 0 ? label("%s < %d", name, end)
                      : label("%s >= %d && %s < %d", name, first, name, end);
}

// `who` tests for the workers that have this row of marks.
static void put_terms(FILE *out, const bool *row, int passes, const char *who) {
    for (int first = 0, end = 0; first < passes; first = end) {
        while (end < passes && row[end] == row[first])
            end++;
        if (!row[first])
            continue;
        Label when = range_test("pass", first, end, passes);
        bool tests_both = *who && *when.text;
        bool bracketed = tests_both || strchr(who, '&') || strchr(when.text, '&');
        fputs(ftell(out) > 0 ? " || " : "", out);
        if (*who || *when.text)
            fprintf(out, bracketed ? "(%s%s%s)" : "%s%s%s", who, tests_both ? " && " : "",
                    when.text);
        else
            fputs("true", out);
    }
}

char *early_condition(const Subject *subject, const Step *step) {
    Marks marks = marks_of(subject, step);
    size_t width = (size_t)marks.passes;
    Memo memo;
    FILE *out = memo_open(&memo);
    for (int first = 0, end = 0; first < marks.rows; first = end) {
        const bool *row = &marks.at[first * width];
        while (end < marks.rows && memcmp(&marks.at[end * width], row, width) == 0)
            end++;
        put_terms(out, row, marks.passes, range_test("w", first, end, marks.rows).text);
    }
    if (ftell(out) == 0)
        fputs("false", out);
    free(marks.at);
    return memo_close(&memo);
}
