#include "compare/recordings.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/units.h"
#include "compare/like_work.h"
#include "report/columns.h"

#define STANDARD_ERRORS 2.0
#define LEAST_NOISE 0.02    // what no number of passes averages away
#define UNKNOWN_NOISE 0.12  // with too few passes to measure it
#define WORTH_LISTING 0.005 // of a pass
#define MANY_MORE 1.5       // times as many passes
#define UNLIKE_HOSTS 1.25   // the ratio of two hosts' costs from which it is told
enum { MOST_LISTED = 8 };

typedef struct {
    Side before, after;
    Basis basis;
    char letter; // the later run's
    Label group; // such as "GPU 0"
    Listing *listing;
    Table *table;
} Pair;

typedef struct {
    const char *name;
    double before, after, noise;
    bool is_kernel;
} Difference;

static double time_of(Pair pair, const Total *total) {
    return !total ? 0 : pair.basis.is_by_pass ? total->each_pass : total->time;
}

// The deviations are of one pass, and NAN if that is not known.
static double noise_of(Pair pair, double time, double deviation_before, double deviation_after) {
    double chance = sqrt(deviation_before * deviation_before / passes_in(pair.before) +
                         deviation_after * deviation_after / passes_in(pair.after));
    return pair.basis.is_by_pass && !isnan(chance) ? STANDARD_ERRORS * chance + LEAST_NOISE * time
                                                   : UNKNOWN_NOISE * time;
}

// Either may be NULL, for what only the other recording has.
static Difference difference_of(Pair pair, const Total *before, const Total *after) {
    double time = time_of(pair, before);
    return (Difference){
        .name = (before ? before : after)->name,
        .is_kernel = (before ? before : after)->kind == TOTAL_KERNEL,
        .before = time,
        .after = pair.basis.scale * time_of(pair, after),
        .noise = noise_of(pair, time, before ? before->spread : 0, after ? after->spread : 0)};
}

// A stall in some passes moves only the mean. It also makes its own run's passes vary, so the noise
// is taken from the quicker run.
static Difference difference_of_means(Pair pair) {
    double before = pair.before.gpu->pass;
    double after = pair.after.gpu->pass;
    Side quicker = before <= after ? pair.before : pair.after;
    double deviation = fmax(quicker.gpu->pass_deviation, quicker.totals.at->spread);
    return (Difference){.name = "mean pass",
                        .before = before,
                        .after = after,
                        .noise = noise_of(pair, before, deviation, deviation)};
}

static double change_of(const Difference *difference) {
    return difference->after - difference->before;
}

static bool is_real(const Difference *difference) {
    return fabs(change_of(difference)) > difference->noise;
}

static int largest_first(const void *left, const void *right) {
    double a = fabs(change_of(left));
    double b = fabs(change_of(right));
    return (a < b) - (a > b);
}

static void list_difference(Pair pair, const Difference *difference, const char *kind,
                            const char *word, bool is_shown) {
    ChangeRow row = {.run = {pair.letter},
                     .before = difference->before,
                     .after = difference->after,
                     .noise = difference->noise,
                     .is_shown = is_shown};
    SET_TEXT(row.group, "%s", pair.group.text);
    SET_TEXT(row.kind, "%s", kind);
    SET_TEXT(row.name, "%s", difference->name);
    SET_TEXT(row.verdict, "%s", word);
    add_change(pair.listing, row);
}

static void show_difference(Table *table, int depth, const Difference *difference,
                            const char *word) {
    char *name =
        difference->is_kernel ? short_name(difference->name) : new_text("%s", difference->name);
    double change = change_of(difference);
    add_row(table, depth);
    add_cell(table, difference->before > 0 ? time_cell(difference->before).text : "-");
    add_cell(table, difference->after > 0 ? time_cell(difference->after).text : "-");
    add_cell(table, label("%c%s", change < 0 ? '-' : '+', about_time(fabs(change)).text).text);
    add_cell(table, about_time(difference->noise).text);
    add_cell(table, word);
    add_cell(table, name);
    free(name);
}

// A row with no figures.
static void show_words(Table *table, int depth, const char *words) {
    add_row(table, depth);
    for (int i = 1; i < table->column_count; i++)
        add_cell(table, "");
    add_cell(table, words);
}

static const char *word_for(const Difference *difference) {
    if (!is_real(difference))
        return "";
    return difference->before == 0     ? "new"
           : difference->after == 0    ? "gone"
           : change_of(difference) < 0 ? "less"
                                       : "more";
}

static void tell_differences(Pair pair, Difference *differences, int count, const char *kind,
                             const char *heading) {
    qsort(differences, (size_t)count, sizeof *differences, largest_first);
    double least = WORTH_LISTING * time_of(pair, pair.before.totals.at);
    int changed = 0;
    for (const Difference *difference = differences; difference < differences + count;
         difference++) {
        bool has_changed = is_real(difference) && fabs(change_of(difference)) >= least;
        if (has_changed && changed++ == 0)
            show_words(pair.table, 0, heading);
        bool is_shown = has_changed && changed <= MOST_LISTED;
        list_difference(pair, difference, kind, word_for(difference), is_shown);
        if (is_shown)
            show_difference(pair.table, 1, difference, word_for(difference));
    }
    if (changed > MOST_LISTED)
        show_words(pair.table, 1, label("%d more changed by less", changed - MOST_LISTED).text);
    if (changed == 0 && count > 0)
        show_words(pair.table, 0, label("%s: no clear change", heading).text);
}

static void tell_kind(Pair pair, TotalKind kind, const char *heading) {
    if (!has_totals(pair.before) || !has_totals(pair.after))
        return;
    Difference *differences = NEW(Difference, 2 * MOST_TOTALS);
    int count = 0;
    Totals before = pair.before.totals;
    Totals after = pair.after.totals;
    for (const Total *total = before.at; total < before.at + before.count; total++)
        if (total->kind == kind)
            differences[count++] = difference_of(pair, total, twin_in(after, total));
    for (const Total *total = after.at; total < after.at + after.count; total++)
        if (total->kind == kind && !twin_in(before, total))
            differences[count++] = difference_of(pair, NULL, total);
    tell_differences(pair, differences, count, total_kind_names[kind], heading);
    free(differences);
}

// A row is known by its name and function, and not by its line, which an edit above it moves.
static void add_host_rows(Pair pair, Side side, double scale, Names *places, double *times) {
    const Account *account = side.account;
    for (const PathRow *row = account->at; row < account->at + account->count; row++) {
        if (row->cause != CAUSE_HOST && row->cause != CAUSE_BLOCKED)
            continue;
        bool has_caller = *row->caller && strcmp(row->caller, row->name) != 0;
        char *place =
            new_text("%s%s%s", row->name, has_caller ? ", in " : "", has_caller ? row->caller : "");
        times[names_add(places, place)] +=
            scale * row->time / (pair.basis.is_by_pass ? passes_in(side) : 1);
        free(place);
    }
}

static void tell_host_rows(Pair pair) {
    if (!pair.before.account || !pair.after.account)
        return;
    Names places = {0};
    int most = pair.before.account->count + pair.after.account->count;
    double *before = NEW(double, most);
    double *after = NEW(double, most);
    add_host_rows(pair, pair.before, 1, &places, before);
    add_host_rows(pair, pair.after, pair.basis.scale, &places, after);
    Difference *differences = NEW(Difference, places.count);
    for (int i = 0; i < places.count; i++)
        differences[i] =
            (Difference){places.at[i], before[i], after[i], .noise = UNKNOWN_NOISE * before[i]};
    tell_differences(pair, differences, places.count, "host", "The host, as predicted");
    free(differences);
    free(before);
    free(after);
    names_free(&places);
}

static void tell_verdict(Document *out, const Difference *whole, char letter) {
    double percent = 100 * change_of(whole) / whole->before;
    Label change = is_real(whole)
                       ? label("%.1f%% %s", fabs(percent), percent < 0 ? "shorter" : "longer")
                       : label("%+.1f%%, which is within the noise", percent);
    say(out, 0, "The %s takes %s in A and %s in %c: %s.", whole->name,
        about_time(whole->before).text, about_time(whole->after).text, letter, change.text);
}

static void tell_basis(Document *out, Pair pair) {
    char letter = pair.letter;
    int before = passes_in(pair.before);
    int after = passes_in(pair.after);
    if (pair.basis.is_by_pass)
        say(out, 0, "A has %d pass%s and %c has %d.", before, before == 1 ? "" : "es", letter,
            after);
    else if (before > 0 && after > 0)
        say(out, 0, "A's %d pass%s and %c's %d hold different work.", before,
            before == 1 ? "" : "es", letter, after);
    else
        say(out, 0, "No pass repeats in both.");
    if (pair.basis.goes_by_waits)
        say(out, 0, "The host waits as often in both, so they are taken to do the same job.");
    else if (pair.basis.scale != 1)
        say(out, 0, "%c ran %.3g times as many turns, so its times are divided by that.", letter,
            1 / pair.basis.scale);
    else if (!pair.basis.is_by_pass && launches_in(pair.before) != launches_in(pair.after))
        say(out, 0,
            "A has %.0f launch%s and %c has %.0f, so check that both windows hold the same job.",
            launches_in(pair.before), launches_in(pair.before) == 1 ? "" : "es", letter,
            launches_in(pair.after));
    if (pair.basis.is_by_pass && MIN(before, after) > 1)
        say(out, 0, "The noise comes from how much the passes vary.");
    else
        say(out, 0, "The noise cannot be measured, and is taken as %g%%.", 100 * UNKNOWN_NOISE);
    if (pair.basis.is_by_pass && !both_have_steps(pair.before, pair.after) &&
        after > MANY_MORE * before)
        say(out, 0,
            "In all they take %s in A and %s in %c. If both ran as many turns, then each "
            "turn does more work, which passes found from launches cannot show.",
            about_time(pair.before.gpu->wall).text, about_time(pair.after.gpu->wall).text, letter);
}

static bool regresses(const Difference *whole, double threshold) {
    return !isnan(threshold) && change_of(whole) > fmax(whole->noise, threshold * whole->before);
}

static void tell_whole(Pair pair, const Difference *whole, double threshold) {
    const char *direction = change_of(whole) < 0 ? "faster" : "slower";
    const char *word = regresses(whole, threshold) ? "REGRESSED" : is_real(whole) ? direction : "";
    list_difference(pair, whole, "total", word, true);
    show_difference(pair.table, 0, whole, word);
}

static Table *add_differences_table(Document *out, char letter) {
    Table *table = add_table(out);
    add_column(table, "A", ALIGN_RIGHT, NULL);
    add_column(table, label("%c", letter).text, ALIGN_RIGHT, NULL);
    add_column(table, "change", ALIGN_RIGHT, NULL);
    add_column(table, "noise", ALIGN_RIGHT, NULL);
    add_column(table, "", ALIGN_LEFT, NULL);
    add_column(table, "what", ALIGN_TREE, NULL);
    return table;
}

// Gives whether it regresses.
static bool tell_pair(Pair pair, double threshold) {
    Document *out = &pair.listing->document;
    pair.basis = basis_for(pair.before, pair.after);
    Difference usual = difference_of(pair, pair.before.totals.at, pair.after.totals.at);
    usual.name = pair.basis.is_by_pass ? "median pass" : "window";
    Difference mean = pair.basis.is_by_pass ? difference_of_means(pair) : usual;
    bool mean_leads = regresses(&mean, threshold) ||
                      (!regresses(&usual, threshold) && (is_real(&mean) || !is_real(&usual)));
    add_gap(out);
    tell_verdict(out, mean_leads ? &mean : &usual, pair.letter);
    tell_basis(out, pair);
    add_gap(out);
    pair.table = add_differences_table(out, pair.letter);
    if (pair.basis.is_by_pass)
        tell_whole(pair, &mean, threshold);
    tell_whole(pair, &usual, threshold);
    tell_kind(pair, TOTAL_KERNEL, "Kernels");
    tell_kind(pair, TOTAL_COPY, "Copies");
    tell_kind(pair, TOTAL_CALL, "Calls");
    tell_host_rows(pair);
    return regresses(&mean, threshold) || regresses(&usual, threshold);
}

// NAN for a folder of an earlier release.
static double time_outside_window(const Results *results) {
    const Phases *phases = &results->explanation->phases;
    double time = phases->count > 0 ? 0 : NAN;
    for (const Phase *phase = phases->at; phase < phases->at + phases->count; phase++)
        time += phase->is_window ? 0 : phase->end - phase->start;
    return time;
}

static void tell_the_rest(Document *out, const Results *before, const Results *after, char letter) {
    double earlier = time_outside_window(before);
    double later = time_outside_window(after);
    if (!(fabs(later - earlier) > UNKNOWN_NOISE * fmax(earlier, before->explanation->gpus->wall)))
        return;
    add_gap(out);
    say(out, 0, "Outside the window, A spends %s and %c spends %s. --whole compares that too.",
        about_time(earlier).text, letter, about_time(later).text);
}

static Side side_of(const Explanation *explanation, const GpuSummary *gpu) {
    bool has_account = gpu == explanation->gpus && explanation->account.count > 0;
    return (Side){.gpu = gpu,
                  .account = has_account ? &explanation->account : NULL,
                  .totals = gpu ? totals_of(&explanation->totals, gpu->gpu) : (Totals){0}};
}

// Two GPUs that are each alone are compared whatever their numbers, and two jobs rank by rank.
static const GpuSummary *counterpart(const Explanation *a, const GpuSummary *gpu,
                                     const Explanation *b) {
    const RankRow *rank = rank_on(a, gpu->gpu);
    if (!rank || b->ranks.count == 0)
        return a->gpu_count == 1 && b->gpu_count == 1 ? b->gpus : gpu_numbered(b, gpu->gpu);
    for (const RankRow *row = b->ranks.at; row < b->ranks.at + b->ranks.count; row++)
        if (row->rank == rank->rank)
            return gpu_numbered(b, row->gpu);
    return NULL;
}

static Label who_is_in(const Explanation *explanation) {
    int ranks[MOST_RANKS];
    for (int i = 0; i < explanation->ranks.count; i++)
        ranks[i] = explanation->ranks.at[i].rank;
    return explanation->ranks.count > 0
               ? ranks_text(ranks, explanation->ranks.count)
               : label("%d GPU%s", explanation->gpu_count, plural(explanation->gpu_count));
}

// Says why not.
static bool can_be_compared(Document *out, const Explanation *a, const Explanation *b,
                            char letter) {
    Error why = {0};
    if (strcmp(who_is_in(a).text, who_is_in(b).text) != 0)
        error_set(&why, "A has %s and %c has %s.", who_is_in(a).text, letter, who_is_in(b).text);
    else if (windows_hold_unlike_shares(side_of(a, a->gpus), side_of(b, b->gpus)))
        error_set(&why,
                  "A's window holds %.0f%% of its run's kernels, and %c's holds %.0f%%. "
                  "Choose like windows with --range, --from and --to, or --whole.",
                  a->gpus->share_of_run, letter, b->gpus->share_of_run);
    if (*why.text) {
        add_gap(out);
        say(out, 0, "A and %c cannot be set side by side. %s", letter, why.text);
    }
    return !*why.text;
}

// A live trace measures these on its machine once the program has ended.
static void tell_host_costs(Document *out, const Meta *before, const Meta *after, char letter) {
    TraceCosts a = before->trace_costs;
    TraceCosts b = after->trace_costs;
    bool differ = fabs(log(b.launch / a.launch)) > log(UNLIKE_HOSTS) ||
                  fabs(log(b.upload / a.upload)) > log(UNLIKE_HOSTS);
    if (!differ || before->recorder != BY_STREAMLAB || after->recorder != BY_STREAMLAB)
        return;
    add_gap(out);
    say(out, 0,
        "The two hosts' costs differ, which may explain a change. Tracing a launch takes "
        "%s for A and %s for %c, and pinned uploads move at %.0f and %.0f GB/s.",
        about_time(a.launch).text, about_time(b.launch).text, letter, a.upload, b.upload);
}

Changes tell_changes(Listing *listing, const Results *before, const Results *after, char letter,
                     double threshold) {
    const Explanation *a = before->explanation;
    const Explanation *b = after->explanation;
    Document *out = &listing->document;
    Changes changes = {.are_unlike = !can_be_compared(out, a, b, letter)};
    bool are_alone = a->gpu_count == 1 && b->gpu_count == 1;
    if (changes.are_unlike && are_alone)
        return changes;
    for (const GpuSummary *gpu = a->gpus; gpu < a->gpus + a->gpu_count; gpu++) {
        const RankRow *rank = rank_on(a, gpu->gpu);
        Pair pair = {.before = side_of(a, gpu),
                     .after = side_of(b, counterpart(a, gpu, b)),
                     .letter = letter,
                     .group = rank ? label("Rank %d", rank->rank) : label("GPU %d", gpu->gpu),
                     .listing = listing};
        if (!are_alone) {
            add_gap(out);
            add_heading(out, 1, "%s%s", pair.group.text,
                        pair.after.totals.count > 0 ? ""
                                                    : label(" has no work in %c.", letter).text);
        }
        if (pair.before.totals.count == 0 || pair.after.totals.count == 0)
            continue;
        changes.compared++;
        changes.regressions += tell_pair(pair, threshold);
    }
    tell_the_rest(out, before, after, letter);
    tell_host_costs(out, &before->meta, &after->meta, letter);
    return changes;
}
