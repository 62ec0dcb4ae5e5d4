// A results folder, as its files joined by form feeds. What loads must go through every report.
#include "base/memo.h"
#include "compare/match.h"
#include "compare/recordings.h"
#include "fuzz/fuzz.h"
#include "report/format.h"
#include "report/graph.h"
#include "report/kind.h"
#include "report/page.h"
#include "report/recording/recording.h"
#include <string.h>

static const char *const files[] = {
    "meta.json",       "summary.csv",  "cures.csv",   "timelines/1.csv", "findings.csv",
    "concurrency.csv", "activity.csv", "totals.csv",  "pass.csv",        "marks.csv",
    "phases.csv",      "path.csv",     "what_if.csv", "assumptions.csv"};

static void unpack(const uint8_t *data, size_t size) {
    Error error;
    if (!make_folders("fuzzed/timelines", &error))
        abort();
    for (int i = 0; i < COUNT_OF(files); i++) {
        const uint8_t *end = memchr(data, '\f', size);
        size_t length = end ? (size_t)(end - data) : size;
        write_whole(path_in("fuzzed", files[i]).text, data, length);
        data += length + (end != NULL);
        size -= length + (end != NULL);
    }
}

static void report_sweep(FILE *out, const Sweep *sweep, const Results *both) {
    Error error;
    for (Format format = FORMAT_TEXT; format <= FORMAT_BRIEF; format++)
        format_sweep(out, format, sweep, sweep->index == 0);
    for (const Graph *const *graph = kind_reports[sweep->kind]->graphs; *graph; graph++)
        if (graph_applies(*graph, sweep))
            free(graph_script(*graph, sweep, &error));
    Matching matching = matching_of(sweep, both, 2);
    Listing listing = {0};
    tell_matching(&listing, &matching, 0);
    print_listing(out, FORMAT_TEXT, &listing, both, 2, NONE);
    matching_free(&matching);
}

static void report_explanation(FILE *out, const Results *results) {
    for (Format format = FORMAT_TEXT; format <= FORMAT_BRIEF; format++)
        report_recording(out, results,
                         (ReportOptions){.format = format,
                                         .page = format == FORMAT_TEXT,
                                         .full = format == FORMAT_MARKDOWN});
    Listing listing = {0};
    tell_changes(&listing, results, results, 'B', 0);
    print_listing(out, FORMAT_JSON, &listing, results, 1, NONE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    unpack(data, size);
    Memo memo;
    Error error;
    Results results;
    Timeline timeline = {0};
    Sweep sweep = {0};
    memo_open(&memo);
    bool loaded = results_read(&results, "fuzzed", &error) &&
                  (results.explanation || write_experiments_page(&results, &error));
    if (loaded && results.explanation)
        report_explanation(memo.out, &results);
    while (loaded && sweep_next(&sweep, &results))
        report_sweep(memo.out, &sweep, (Results[]){results, results});
    if (loaded && timeline_read(&timeline, timeline_path("fuzzed", 1), &error))
        perfetto_write(&timeline, results.explanation ? &results.explanation->marks : NULL, "",
                       path_in("fuzzed", "trace.json"), &error);
    timeline_free(&timeline);
    results_free(&results);
    free(memo_close(&memo));
    return 0;
}
