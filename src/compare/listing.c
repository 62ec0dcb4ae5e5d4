// A comparison in words and figures.
#include "compare/match.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "compare/change.h"
#include "report/columns.h"
#include "report/machine.h"
#include "report/prose.h"

enum { MOST_ROWS = 30 };

void print_runs(FILE *out, const Results *runs, int run_count) {
    Facts first = facts_of(&runs->meta);
    for (int run = 0; run < run_count; run++) {
        fprintf(out, "%c: %s, %s\n", run_letter(run), printable_path(runs[run].folder).text,
                provenance(&runs[run].meta).text);
        Facts facts = facts_of(&runs[run].meta);
        int differences = 0;
        for (int i = 0; i < FACT_COUNT; i++) {
            if (facts.at[i].varies || strcmp(facts.at[i].value, first.at[i].value) == 0)
                continue;
            fprintf(out, "   %s: '%s', where A has '%s'\n", facts.at[i].name, facts.at[i].value,
                    first.at[i].value);
            differences++;
        }
        if (run > 0 && differences == 0 && runs[run].meta.recorder == BY_STREAMLAB)
            fprintf(out, "   Its %s are the same as A's.\n",
                    *runs[run].meta.host ? "device, driver and host" : "device and driver");
    }
}

static void print_settings(FILE *out, const Matching *matching, int run) {
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        const Match *match = matching_difference(matching, run, id);
        if (match)
            fprintf(out, "  %c has %s, where A has %s.\n", run_letter(run),
                    point_describe(&match->twins[run]->point, KEY_BIT(id)).text,
                    point_value(&match->row.point, id).text);
    }
}

static Change change_in(const Match *match, int run) {
    return match->twins[run] ? change_between(&match->row, match->twins[run])
                             : (Change){NAN, NAN, false};
}

// Points that broke first, then real slowdowns, then real gains, then the rest by size.
static double importance(const Match *match) {
    double most = 0;
    for (int run = 1; run < MOST_RUNS; run++) {
        Change change = change_in(match, run);
        double size = 1 - fmin(change.ratio, 1 / change.ratio);
        int rank = !change_is_real(change) ? 0 : change.ratio < 1 ? 1 : 2;
        most = fmax(most, change.broke ? 3 : rank + size);
    }
    return most;
}

static int most_important_first(const void *left, const void *right) {
    double a = importance(*(const Match *const *)left);
    double b = importance(*(const Match *const *)right);
    return (a < b) - (a > b);
}

static Label wall_text(const Row *row) {
    return !row                   ? label("-")
           : row_has_figures(row) ? time_cell(row->figures.wall.median)
                                  : label("%s", row_absence(row));
}

static void print_match(FILE *out, const Matching *matching, const Match *match, double threshold) {
    fprintf(out, "  %9s", wall_text(&match->row).text);
    for (int run = 1; run < matching->run_count; run++) {
        Change change = change_in(match, run);
        const char *word = !isnan(threshold) && change_is_regression(change, threshold)
                               ? "REGRESSED"
                           : !change_is_real(change) ? ""
                           : change.ratio < 1        ? "faster"
                                                     : "slower";
        fprintf(out, "  %9s %7s %6s %-9s", wall_text(match->twins[run]).text,
                number_cell("%+.1f%%", 100 * (change.ratio - 1)).text,
                number_cell("%.1f%%", 100 * change.noise).text, word);
    }
    fprintf(out, "  %s\n",
            matching->identity ? point_describe(&match->row.point, matching->identity).text
                               : "the only one");
}

static void print_matches(FILE *out, const Matching *matching, double threshold) {
    const Match **order = NEW(const Match *, matching->count);
    for (int i = 0; i < matching->count; i++)
        order[i] = &matching->matches[i];
    if (matching->count > MOST_ROWS)
        qsort(order, (size_t)matching->count, sizeof *order, most_important_first);
    fprintf(out, "  %9s", "A");
    for (int run = 1; run < matching->run_count; run++)
        fprintf(out, "  %9c %7s %6s %9s", run_letter(run), "change", "noise", "");
    fputs("  point\n", out);
    for (int i = 0; i < MIN(matching->count, MOST_ROWS); i++)
        print_match(out, matching, order[i], threshold);
    if (matching->count > MOST_ROWS)
        fprintf(out, "  These are the %d of %d points that changed most.\n", MOST_ROWS,
                matching->count);
    free(order);
}

static int sum_up(FILE *out, const Matching *matching, int run, double threshold) {
    double *ratios = NEW(double, matching->count);
    int matched = 0;
    int timed = 0;
    int slower = 0;
    int faster = 0;
    int broken = 0;
    int regressions = 0;
    for (const Match *match = matching->matches; match < matching->matches + matching->count;
         match++) {
        Change change = change_in(match, run);
        matched += match->twins[run] != NULL;
        ratios[timed] = change.ratio;
        timed += !isnan(change.ratio);
        faster += change_is_real(change) && change.ratio < 1;
        slower += change_is_real(change) && change.ratio > 1;
        broken += change.broke;
        regressions += !isnan(threshold) && change_is_regression(change, threshold);
    }
    fprintf(
        out, "  %c matches %d of A's %d point%s%s. Beyond the noise: %d slower, %d faster.\n",
        run_letter(run), matched, matching->baseline->all.count,
        plural(matching->baseline->all.count),
        number_cell(", with a median change of %+.1f%%", 100 * (median(ratios, timed) - 1)).text,
        slower, faster);
    if (broken > 0)
        fprintf(out, "  %c has no result for %d point%s that ran in A.\n", run_letter(run), broken,
                plural(broken));
    free(ratios);
    return regressions;
}

int print_matching(FILE *out, const Matching *matching, double threshold) {
    fprintf(out, "\n%s\n", matching->baseline->name);
    if (matching->count > 0)
        print_matches(out, matching, threshold);
    int regressions = 0;
    for (int run = 1; run < matching->run_count; run++) {
        print_settings(out, matching, run);
        regressions += sum_up(out, matching, run, threshold);
    }
    return regressions;
}
