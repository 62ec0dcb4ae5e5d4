// An experiment's points in several runs, in words and figures.
#include "compare/match.h"

#include "base/alloc.h"
#include "experiment/config/kinds.h"
#include "report/columns.h"

// An interval says what the next run will give. On another day or host, the part of the time that
// is not the device's own work moves further, by up to this share of itself or this many
// microseconds.
#define OVERHEAD_DRIFT 0.12
#define LEAST_DRIFT_US 4.0
#define LEAST_LATENCY_DRIFT_US 1.0 // its samples are from many processes already
enum { MOST_ROWS = 30 };

// How a point changed from the baseline to another run.
typedef struct {
    double ratio; // of the wall times; NAN unless both have one
    double noise; // the fraction by which they could differ by chance
    bool broke;   // it had figures, and now it failed or was skipped
} Change;

static double drift_of(const Row *row) {
    double wall = row->figures.wall.median;
    double overhead = wall - fmax(0, row->verdict.ideal);
    double least = kinds[row->point.kind].fresh_process ? LEAST_LATENCY_DRIFT_US : LEAST_DRIFT_US;
    return row->source == SOURCE_PREDICTED ? 0 : fmax(least, OVERHEAD_DRIFT * overhead);
}

// A prediction's range is the model's error. It is no noise: the same point always gets the same.
static Estimate noise_in(const Row *row) {
    Estimate wall = row->figures.wall;
    return row->source == SOURCE_PREDICTED ? (Estimate){wall.median, NAN, NAN} : wall;
}

// How far the interval reaches toward the other run's median.
static double reach_toward(Estimate own, Estimate other) {
    return fmax(0, other.median > own.median ? own.high - own.median : own.median - own.low);
}

static Change change_in(const Match *match, int run) {
    const Row *before = &match->row;
    const Row *after = match->twins[run];
    if (!after)
        return (Change){NAN, NAN, .broke = false};
    if (!row_has_figures(before) || !row_has_figures(after))
        return (Change){NAN, NAN, .broke = row_has_figures(before)};
    Estimate a = noise_in(before);
    Estimate b = noise_in(after);
    double drift = drift_of(before->source == SOURCE_PREDICTED ? after : before);
    return (Change){b.median / a.median,
                    .noise = (reach_toward(a, b) + reach_toward(b, a) + drift) / a.median};
}

static bool is_real(Change change) {
    return fabs(change.ratio - 1) > change.noise;
}

// `threshold` is a fraction. With NAN, nothing is a regression.
static bool is_regression(Change change, double threshold) {
    return !isnan(threshold) && (change.broke || change.ratio - 1 > fmax(threshold, change.noise));
}

static void tell_settings(Document *out, const Matching *matching, int run) {
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        const Match *match = matching_difference(matching, run, id);
        if (match)
            say(out, 2, "%c has %s, where A has %s.", run_letter(run),
                point_describe(&match->twins[run]->point, KEY_BIT(id)).text,
                point_value(&match->row.point, id).text);
    }
}

// Points that broke first, then real slowdowns, then real gains, then the rest by size.
static double importance(const Match *match) {
    double most = 0;
    for (int run = 1; run < MOST_RUNS; run++) {
        Change change = change_in(match, run);
        double size = 1 - fmin(change.ratio, 1 / change.ratio);
        int rank = !is_real(change) ? 0 : change.ratio < 1 ? 1 : 2;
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

static const char *verdict_on(Change change, double threshold) {
    if (is_regression(change, threshold))
        return "REGRESSED";
    return !is_real(change) ? "" : change.ratio < 1 ? "faster" : "slower";
}

static Description name_of(const Matching *matching, const Match *match) {
    return matching->identity ? point_describe(&match->row.point, matching->identity)
                              : (Description){"the only one"};
}

static double wall_of(const Row *row) {
    return row_has_figures(row) ? row->figures.wall.median : NAN;
}

static void list_match(Listing *listing, const Matching *matching, const Match *match,
                       double threshold, bool is_shown) {
    for (int run = 1; run < matching->run_count; run++) {
        if (!match->twins[run])
            continue;
        Change change = change_in(match, run);
        ChangeRow row = {.run = {run_letter(run)},
                         .kind = "point",
                         .before = wall_of(&match->row),
                         .after = wall_of(match->twins[run]),
                         .noise = change.noise * wall_of(&match->row),
                         .is_shown = is_shown};
        const char *verdict = verdict_on(change, threshold);
        SET_TEXT(row.group, "%s", matching->baseline->name);
        SET_TEXT(row.name, "%s", name_of(matching, match).text);
        SET_TEXT(row.verdict, "%s", !*verdict && isnan(change.ratio) ? "no result" : verdict);
        add_change(listing, row);
    }
}

static void add_match(Table *table, const Matching *matching, const Match *match,
                      double threshold) {
    add_row(table, 0);
    add_cell(table, wall_text(&match->row).text);
    for (int run = 1; run < matching->run_count; run++) {
        Change change = change_in(match, run);
        add_cell(table, wall_text(match->twins[run]).text);
        add_cell(table, number_cell("%+.1f%%", 100 * (change.ratio - 1)).text);
        add_cell(table, number_cell("%.1f%%", 100 * change.noise).text);
        add_cell(table, verdict_on(change, threshold));
    }
    add_cell(table, name_of(matching, match).text);
}

static Table *add_matches_table(Document *out, int run_count) {
    Table *table = add_table(out);
    add_column(table, "A", ALIGN_RIGHT, NULL);
    for (int run = 1; run < run_count; run++) {
        add_column(table, label("%c", run_letter(run)).text, ALIGN_RIGHT, NULL);
        add_column(table, "change", ALIGN_RIGHT, NULL);
        add_column(table, "noise", ALIGN_RIGHT, NULL);
        add_column(table, "", ALIGN_LEFT, NULL);
    }
    add_column(table, "point", ALIGN_LEFT, NULL);
    return table;
}

static void tell_matches(Listing *listing, const Matching *matching, double threshold) {
    const Match **order = NEW(const Match *, matching->count);
    for (int i = 0; i < matching->count; i++)
        order[i] = &matching->matches[i];
    if (matching->count > MOST_ROWS)
        qsort(order, (size_t)matching->count, sizeof *order, most_important_first);
    Table *table = add_matches_table(&listing->document, matching->run_count);
    for (int i = 0; i < matching->count; i++) {
        list_match(listing, matching, order[i], threshold, i < MOST_ROWS);
        if (i < MOST_ROWS)
            add_match(table, matching, order[i], threshold);
    }
    if (matching->count > MOST_ROWS)
        say(&listing->document, 2, "These are the %d of %d points that changed most.", MOST_ROWS,
            matching->count);
    free(order);
}

static int sum_up(Document *out, const Matching *matching, int run, double threshold) {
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
        faster += is_real(change) && change.ratio < 1;
        slower += is_real(change) && change.ratio > 1;
        broken += change.broke;
        regressions += is_regression(change, threshold);
    }
    say(out, 2, "%c matches %d of A's %d point%s%s. Beyond the noise: %d slower, %d faster.",
        run_letter(run), matched, matching->baseline->all.count,
        plural(matching->baseline->all.count),
        number_cell(", with a median change of %+.1f%%", 100 * (median(ratios, timed) - 1)).text,
        slower, faster);
    if (broken > 0)
        say(out, 2, "%c has no result for %d point%s that ran in A.", run_letter(run), broken,
            plural(broken));
    free(ratios);
    return regressions;
}

int tell_matching(Listing *listing, const Matching *matching, double threshold) {
    Document *out = &listing->document;
    add_gap(out);
    add_heading(out, 1, "%s", matching->baseline->name);
    if (matching->count > 0)
        tell_matches(listing, matching, threshold);
    int regressions = 0;
    for (int run = 1; run < matching->run_count; run++) {
        tell_settings(out, matching, run);
        regressions += sum_up(out, matching, run, threshold);
    }
    return regressions;
}
