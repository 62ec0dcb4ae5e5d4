#include "compare/recordings.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/printable.h"
#include "base/units.h"
#include "report/columns.h"

#define STANDARD_ERRORS 2.0
#define RUN_TO_RUN 0.02     // what no number of passes averages away
#define UNKNOWN_NOISE 0.12  // with too few passes to measure it
#define WORTH_LISTING 0.005 // of a pass
enum { MOST_LISTED = 8 };

bool has_totals(const Results *results) {
    return results->explanation && results->row_count > 0 &&
           totals_of_row(results, results->rows).count > 0;
}

typedef struct {
    Totals before, after;
    bool by_pass; // or else the whole windows are compared
} Pair;

typedef struct {
    const Total *total; // either one's
    double before, after, noise;
} Difference;

static double time_of(Pair pair, const Total *total) {
    return !total ? 0 : pair.by_pass ? total->each_pass : total->time;
}

static double variance_of_mean(const Total *total, Totals totals) {
    return total ? total->spread * total->spread / totals.at->count : 0;
}

// Either may be NULL, for what only the other recording has.
static Difference difference_of(Pair pair, const Total *before, const Total *after) {
    Difference difference = {before ? before : after, time_of(pair, before),
                             .after = time_of(pair, after)};
    double chance = STANDARD_ERRORS * sqrt(variance_of_mean(before, pair.before) +
                                           variance_of_mean(after, pair.after));
    difference.noise = pair.by_pass && !isnan(chance) ? chance + RUN_TO_RUN * difference.before
                                                      : UNKNOWN_NOISE * difference.before;
    return difference;
}

static double change_of(const Difference *difference) {
    return difference->after - difference->before;
}

static bool is_real(const Difference *difference) {
    return fabs(change_of(difference)) > difference->noise;
}

static const Total *twin_in(Totals totals, const Total *total) {
    for (const Total *other = totals.at; other < totals.at + totals.count; other++)
        if (other->kind == total->kind && strcmp(other->name, total->name) == 0)
            return other;
    return NULL;
}

static int largest_first(const void *left, const void *right) {
    double a = fabs(change_of(left));
    double b = fabs(change_of(right));
    return (a < b) - (a > b);
}

static void print_difference(FILE *out, const Difference *difference, const char *word) {
    char *name = short_name(difference->total->name);
    double change = change_of(difference);
    fprintf(out, "  %9s %9s %10s %9s  %-9s %s\n",
            difference->before > 0 ? time_cell(difference->before).text : "-",
            difference->after > 0 ? time_cell(difference->after).text : "-",
            label("%c%s", change < 0 ? '-' : '+', about_time(fabs(change)).text).text,
            about_time(difference->noise).text, word, name);
    free(name);
}

static const char *word_for(const Difference *difference) {
    if (!is_real(difference))
        return "";
    return difference->before == 0     ? "new"
           : difference->after == 0    ? "gone"
           : change_of(difference) < 0 ? "less"
                                       : "more";
}

static void print_kind(FILE *out, Pair pair, TotalKind kind, const char *heading) {
    Difference *differences = NEW(Difference, 2 * MOST_TOTALS);
    int count = 0;
    for (const Total *total = pair.before.at; total < pair.before.at + pair.before.count; total++)
        if (total->kind == kind)
            differences[count++] = difference_of(pair, total, twin_in(pair.after, total));
    for (const Total *total = pair.after.at; total < pair.after.at + pair.after.count; total++)
        if (total->kind == kind && !twin_in(pair.before, total))
            differences[count++] = difference_of(pair, NULL, total);
    qsort(differences, (size_t)count, sizeof *differences, largest_first);
    int changed = 0;
    for (const Difference *difference = differences; difference < differences + count;
         difference++) {
        if (!is_real(difference) ||
            fabs(change_of(difference)) < WORTH_LISTING * time_of(pair, pair.before.at))
            continue;
        if (changed++ == 0)
            fprintf(out, "  %s\n", heading);
        if (changed <= MOST_LISTED)
            print_difference(out, difference, word_for(difference));
    }
    if (changed > MOST_LISTED)
        fprintf(out, "  %d more changed by less.\n", changed - MOST_LISTED);
    if (changed == 0 && count > 0)
        fprintf(out, "  %s: none changed beyond the noise and by %g%% of the total.\n", heading,
                100 * WORTH_LISTING);
    free(differences);
}

static void print_verdict(FILE *out, Pair pair, const Difference *whole, char letter) {
    double percent = 100 * change_of(whole) / whole->before;
    fprintf(out,
            "\n%s takes %s in A and %s in %c: ", pair.by_pass ? "The median pass" : "The window",
            about_time(whole->before).text, about_time(whole->after).text, letter);
    if (is_real(whole))
        fprintf(out, "%.1f%% %s.\n", fabs(percent), percent < 0 ? "shorter" : "longer");
    else
        fprintf(out, "%+.1f%%, which is within the noise.\n", percent);
    if (pair.by_pass)
        fprintf(out, "A has %d pass%s and %c has %d. ", pair.before.at->count,
                pair.before.at->count == 1 ? "" : "es", letter, pair.after.at->count);
    else
        fputs("No pass repeats in both. ", out);
    if (pair.by_pass && MIN(pair.before.at->count, pair.after.at->count) > 1)
        fputs("The noise comes from how much those vary.\n", out);
    else
        fprintf(out, "The noise cannot be measured, and is taken as %g%%.\n", 100 * UNKNOWN_NOISE);
}

static bool print_pair(FILE *out, Pair pair, char letter, double threshold) {
    pair.by_pass = pair.before.at->count > 0 && pair.after.at->count > 0;
    Difference whole = difference_of(pair, pair.before.at, pair.after.at);
    bool regressed =
        !isnan(threshold) && change_of(&whole) > fmax(whole.noise, threshold * whole.before);
    print_verdict(out, pair, &whole, letter);
    fprintf(out, "\n  %9s %9c %10s %9s\n", "A", letter, "change", "noise");
    whole.total = pair.by_pass ? whole.total : &(Total){.name = "window"};
    print_difference(out, &whole,
                     regressed               ? "REGRESSED"
                     : !is_real(&whole)      ? ""
                     : change_of(&whole) < 0 ? "faster"
                                             : "slower");
    print_kind(out, pair, TOTAL_KERNEL, "Kernels");
    print_kind(out, pair, TOTAL_COPY, "Copies");
    print_kind(out, pair, TOTAL_CALL, "Calls");
    return regressed;
}

// Two GPUs that are each alone are compared whatever their numbers.
Changes print_changes(FILE *out, const Results *before, const Results *after, char letter,
                      double threshold) {
    Changes changes = {0};
    bool are_alone = before->row_count == 1 && after->row_count == 1;
    for (const Row *row = before->rows; row < before->rows + before->row_count; row++) {
        double gpu = own_figure(row, TRACE_GPU);
        Pair pair = {totals_of_row(before, row),
                     .after = are_alone ? totals_of_row(after, after->rows)
                                        : totals_of(&after->explanation->totals, gpu)};
        if (!are_alone)
            fprintf(out, "\nGPU %.0f%s\n", gpu,
                    pair.after.count > 0 ? "" : label(" has no work in %c.", letter).text);
        if (pair.before.count == 0 || pair.after.count == 0)
            continue;
        changes.compared++;
        changes.regressions += print_pair(out, pair, letter, threshold);
    }
    return changes;
}
