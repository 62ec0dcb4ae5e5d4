// streamlab compare
#include "base/alloc.h"
#include "cli/arguments.h"
#include "compare/listing.h"
#include "compare/overlay.h"
#include "results/store.h"

typedef struct {
    Results runs[MOST_RUNS];
    int run_count;
    Path folder; // for the graphs; empty until one is drawn
    Drawing drawing;
    Error why_not_drawn;
    int matched[MOST_RUNS];
    int regressions;
} Comparison;

static bool read_runs(Comparison *comparison, const Arguments *arguments, Error *error) {
    if (arguments->word_count < 2 || arguments->word_count > MOST_RUNS)
        return FAIL(error, "compare takes 2 to %d results folders, the baseline first", MOST_RUNS);
    bool ok = arguments->flags & FLAG_NO_GRAPHS || store_is_free(arguments->out, error);
    for (int i = 0; ok && i < arguments->word_count; i++)
        ok = results_read(&comparison->runs[comparison->run_count++], arguments->words[i], error);
    return ok;
}

static void draw(Comparison *comparison, const Matching *matching, const char *out) {
    Error *error = &comparison->why_not_drawn;
    if (comparison->drawing == NOT_DRAWN || matching->count == 0)
        return;
    bool has_folder =
        *comparison->folder.text || store_make_folder(out, "compare", &comparison->folder, error);
    comparison->drawing =
        has_folder ? overlay_draw(matching, comparison->runs, comparison->folder.text, error)
                   : NOT_DRAWN;
}

static void compare_studies(Comparison *comparison, const Arguments *arguments) {
    Study study = {0};
    while (study_next(&study, comparison->runs)) {
        Matching matching = matching_of(&study, comparison->runs, comparison->run_count);
        comparison->regressions += print_matching(
            stdout, &matching, arguments->flags & FLAG_THRESHOLD ? arguments->threshold : NAN);
        for (int i = 0; i < matching.count; i++)
            for (int run = 1; run < comparison->run_count; run++)
                comparison->matched[run] += matching.matches[i].twins[run] != NULL;
        if (!(arguments->flags & FLAG_NO_GRAPHS))
            draw(comparison, &matching, arguments->out);
        matching_free(&matching);
    }
}

static ExitStatus conclude(const Comparison *comparison, const Arguments *arguments) {
    int regressions = comparison->regressions;
    if (arguments->flags & FLAG_THRESHOLD)
        printf("\n%s regression%s beyond both the noise and the threshold of %g%%.\n",
               regressions ? label("%d", regressions).text : "No", regressions > 1 ? "s" : "",
               100 * arguments->threshold);
    if (comparison->drawing == DRAWN && *comparison->folder.text)
        printf("\nGraphs:  %s\n", path_in(comparison->folder.text, "graphs").text);
    else if (comparison->drawing != DRAWN)
        tell("%s", comparison->why_not_drawn.text);
    // A guard must not pass on a run that died part way, or that it could not compare at all.
    bool unfinished = false;
    for (int run = 1; run < comparison->run_count; run++) {
        const Results *results = &comparison->runs[run];
        if (results->row_count < results->meta.points) {
            tell("%s stopped after %d of its %d points", results->folder, results->row_count,
                 results->meta.points);
            unfinished = arguments->flags & FLAG_THRESHOLD;
        }
        if (comparison->matched[run] == 0) {
            tell("%s has no point in common with %s", results->folder, comparison->runs->folder);
            return EXIT_BAD_INPUT;
        }
    }
    return regressions > 0 || unfinished || comparison->drawing == NOT_DRAWN ? EXIT_FAILED
                                                                             : EXIT_DONE;
}

ExitStatus command_compare(const Arguments *arguments) {
    Error error;
    Comparison *comparison = NEW(Comparison, 1);
    bool sound = read_runs(comparison, arguments, &error);
    if (sound) {
        print_runs(stdout, comparison->runs, comparison->run_count);
        compare_studies(comparison, arguments);
    }
    ExitStatus status = sound ? conclude(comparison, arguments) : give_up(&error, EXIT_BAD_INPUT);
    for (int run = 0; run < comparison->run_count; run++)
        results_free(&comparison->runs[run]);
    free(comparison);
    return status;
}
