// streamlab compare
#include "base/alloc.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "compare/match.h"
#include "compare/recordings.h"
#include "results/store.h"

typedef struct {
    Results runs[MOST_RUNS];
    int run_count;
    Path folder; // for the graphs; empty until one is drawn
    Drawing drawing;
    int drawable; // experiments
    Error why_not_drawn;
    int compared[MOST_RUNS];
    bool is_unlike[MOST_RUNS]; // so that it cannot be set beside the baseline
    int regressions;
    Listing listing;
} Comparison;

// A profile is explained first, and so is a trace's folder if a window is asked for.
static ExitStatus read_run(char *input, const Arguments *arguments, Results *run) {
    Error error;
    if (!holds_results(input) || (arguments->flags & WINDOW_FLAGS))
        return explain_unstored(input, arguments, run);
    return results_read(run, input, &error) ? EXIT_DONE : give_up(&error, EXIT_BAD_INPUT);
}

static ExitStatus read_runs(Comparison *comparison, const Arguments *arguments) {
    Error error;
    if (arguments->word_count < 2 || arguments->word_count > MOST_RUNS) {
        tell("compare takes 2 to %d results folders or profiles, the baseline first", MOST_RUNS);
        return EXIT_BAD_INPUT;
    }
    if (!(arguments->flags & FLAG_NO_GRAPHS) && !store_is_free(arguments->out, &error))
        return give_up(&error, EXIT_BAD_INPUT);
    for (int i = 0; i < arguments->word_count; i++) {
        Results *run = &comparison->runs[comparison->run_count++];
        ExitStatus status = read_run(arguments->words[i], arguments, run);
        if (status != EXIT_DONE)
            return status;
    }
    return has_experiment(comparison->runs, arguments->only, &error)
               ? EXIT_DONE
               : give_up(&error, EXIT_BAD_INPUT);
}

static bool all_are_recordings(const Comparison *comparison) {
    for (int run = 0; run < comparison->run_count; run++)
        if (!comparison->runs[run].explanation)
            return false;
    return true;
}

static void compare_recordings(Comparison *comparison, const Arguments *arguments,
                               double threshold) {
    if (arguments->out)
        tell("nothing is written to --out, as a comparison of recordings has no graphs");
    for (int run = 1; run < comparison->run_count; run++) {
        Changes changes = tell_changes(&comparison->listing, comparison->runs,
                                       &comparison->runs[run], run_letter(run), threshold);
        comparison->regressions += changes.regressions;
        comparison->compared[run] = changes.compared;
        comparison->is_unlike[run] = changes.are_unlike;
    }
}

static void draw(Comparison *comparison, const Matching *matching, const char *out) {
    Error *error = &comparison->why_not_drawn;
    if (comparison->drawing == NOT_DRAWN || matching->count == 0 ||
        comparison->drawable++ >= MOST_EXPERIMENTS_DRAWN)
        return;
    bool has_folder =
        *comparison->folder.text || store_make_folder(out, "compare", &comparison->folder, error);
    comparison->drawing =
        has_folder ? overlay_draw(matching, comparison->runs, comparison->folder.text, error)
                   : NOT_DRAWN;
}

static void compare_sweeps(Comparison *comparison, const Arguments *arguments, double threshold) {
    Sweep sweep = {0};
    while (sweep_next(&sweep, comparison->runs)) {
        if (!sweep_is_chosen(&sweep, arguments->only))
            continue;
        Matching matching = matching_of(&sweep, comparison->runs, comparison->run_count);
        comparison->regressions += tell_matching(&comparison->listing, &matching, threshold);
        for (int run = 1; run < comparison->run_count; run++)
            comparison->compared[run] += matching_compared(&matching, run);
        if (!(arguments->flags & FLAG_NO_GRAPHS))
            draw(comparison, &matching, arguments->out);
        matching_free(&matching);
    }
}

// Warns of the points that could not be compared. False if some run has no others.
static bool all_have_common_ground(const Comparison *comparison) {
    bool all = true;
    for (int run = 0; run < comparison->run_count; run++) {
        const Results *results = &comparison->runs[run];
        if (results_are_unfinished(results))
            tell("%s stopped after %d of its %d point%s", results->folder, results->row_count,
                 results->meta.points, plural(results->meta.points));
        if (results->meta.exit_status != 0)
            tell("the program in %s failed, so its recording may hold only part of its work",
                 results->folder);
        if (run > 0 && comparison->compared[run] == 0 && !comparison->is_unlike[run]) {
            tell("%s has no point in common with those that ran in %s", results->folder,
                 comparison->runs->folder);
            all = false;
        }
    }
    return all;
}

// Some programs always end with a status other than 0.
static bool stopped_part_way(const Results *results, const Results *baseline) {
    return results_are_unfinished(results) ||
           (results->meta.exit_status != 0 &&
            results->meta.exit_status != baseline->meta.exit_status);
}

// A guard must not pass on a run that died part way.
static bool passes(Comparison *comparison, double threshold) {
    Document *out = &comparison->listing.document;
    add_gap(out);
    int regressions = comparison->regressions;
    int compared = 0;
    bool are_whole = true;
    for (int run = 1; run < comparison->run_count; run++) {
        compared += comparison->compared[run];
        bool stopped = stopped_part_way(&comparison->runs[run], comparison->runs);
        if (stopped || comparison->is_unlike[run])
            say(out, 0, "%c does not pass, as it %s.", run_letter(run),
                stopped ? "stopped part way" : "cannot be set beside A");
        are_whole &= !stopped && !comparison->is_unlike[run];
    }
    if (regressions > 0 || are_whole)
        say(out, 0,
            "%s regression%s beyond both the noise and the threshold of %g%%, in %d point%s "
            "compared.",
            regressions ? label("%d", regressions).text : "No", regressions > 1 ? "s" : "",
            100 * threshold, compared, plural(compared));
    return regressions == 0 && are_whole;
}

// With a threshold the status is the verdict alone, so that a failed graph is not taken for one.
static ExitStatus conclude(Comparison *comparison, const Arguments *arguments) {
    bool is_possible = all_have_common_ground(comparison);
    bool is_guard = arguments->flags & FLAG_THRESHOLD;
    bool ok = is_possible && (is_guard ? passes(comparison, arguments->threshold)
                                       : comparison->drawing != NOT_DRAWN);
    print_listing(stdout, arguments->format, &comparison->listing, comparison->runs,
                  comparison->run_count, is_guard ? ok : NONE);
    if (!is_possible)
        return EXIT_BAD_INPUT;
    if (comparison->drawing != DRAWN)
        tell("%s", comparison->why_not_drawn.text);
    else if (*comparison->folder.text)
        fprintf(notes_stream(stdout, arguments->format), "\nGraphs:  %s\n",
                printable_path(path_in(comparison->folder.text, "graphs").text).text);
    if (comparison->drawing == DRAWN && comparison->drawable > MOST_EXPERIMENTS_DRAWN)
        tell("drew the first %d of %d experiments; for another, compare with --only SECTION",
             MOST_EXPERIMENTS_DRAWN, comparison->drawable);
    return ok ? EXIT_DONE : EXIT_FAILED;
}

ExitStatus command_compare(const Arguments *arguments) {
    Comparison *comparison = NEW(Comparison, 1);
    ExitStatus status = read_runs(comparison, arguments);
    if (status == EXIT_DONE) {
        double threshold = arguments->flags & FLAG_THRESHOLD ? arguments->threshold : NAN;
        tell_runs(&comparison->listing, comparison->runs, comparison->run_count);
        if (all_are_recordings(comparison))
            compare_recordings(comparison, arguments, threshold);
        else
            compare_sweeps(comparison, arguments, threshold);
        status = conclude(comparison, arguments);
    }
    for (int run = 0; run < comparison->run_count; run++)
        results_free(&comparison->runs[run]);
    free(comparison);
    return status;
}
