// Results folders whose text is a stranger's.
#include <unistd.h>

#include "base/json.h"
#include "base/memo.h"
#include "base/printable.h"
#include "report/gnuplot.h"
#include "report/recording/recording.h"
#include "results/store.h"
#include "results/traced.h"
#include "support/testing.h"

#define FOLDER "build/checked/stranger"
#define WITNESS "build/checked/stranger/ran"

// gnuplot starts two levels below the folder.
static const char *const awkward[] = {"\nEND\nsystem('>../../ran')\n",
                                      "`>../../ran`",
                                      "\";system('>../../ran')#",
                                      "'",
                                      "''",
                                      "\"",
                                      "\\",
                                      "\\n",
                                      "@draw_svg",
                                      "%s%n",
                                      "$1",
                                      "#",
                                      ";",
                                      ",",
                                      "{/*9",
                                      "^_",
                                      "<script>",
                                      "&#x",
                                      "]]>",
                                      "\033[2J",
                                      "\302\233",
                                      "\r",
                                      "\377",
                                      "\342\202",
                                      "\342\200\256\342\200\254",
                                      "\303\251",
                                      "7",
                                      " "};

static void scrawl(char *text, size_t size) {
    text[0] = '\0';
    for (int count = 1 + random_below(5); count > 0; count--)
        append(text, size, "%s", awkward[random_below(COUNT_OF(awkward))]);
}
#define SCRAWL(array) scrawl(array, sizeof(array))

TEST(printable_text_keeps_its_letters_and_loses_its_controls) {
    char text[] = "\303\251\346\227\245\360\237\231\202\t\033\302\233\300\257\355\240\200\342\200"
                  "\250a\342\202";
    assert_string_equal(make_printable(text),
                        "\303\251\346\227\245\360\237\231\202 ???????????a??");
    assert_int_equal(whole_letters("a\346\227\245", 3), 1);
    assert_int_equal(whole_letters("a\346\227\245", 4), 4);
    for (int i = 0; i < 2000; i++) {
        char noise[9] = "";
        for (int at = 0; at < 8; at++)
            noise[at] = (char)(1 + random_below(255));
        assert_true(is_utf8(make_printable(noise)));
    }
}

TEST(any_text_reaches_gnuplot_as_it_is) {
    FILE *gnuplot = popen("gnuplot -d >build/checked/printed", "w"); // NOLINT(cert-env33-c)
    assert_non_null(gnuplot);
    Memo expected;
    memo_open(&expected);
    fputs("set print '-'\n", gnuplot);
    for (int i = 0; i < 500; i++) {
        char text[100];
        SCRAWL(text);
        if (strstr(text, "&#") || strstr(text, "]>")) // these gain a space
            continue;
        plot_text(gnuplot, "text", text);
        fputs("print text\n", gnuplot);
        fprintf(expected.out, "%s\n", make_printable(text));
    }
    assert_int_equal(pclose(gnuplot), 0);
    Error error;
    char *printed = file_read("build/checked/printed", MIB, NULL, &error);
    for (char *rest = printed, *wanted = memo_close(&expected); wanted;)
        assert_string_equal(rest ? strsep(&rest, "\n") : "(nothing)", strsep(&wanted, "\n"));
    free(printed);
    free(expected.text);
}

static void store_scrawled_row(const Results *results, Row row, const char *name) {
    Error error;
    Timeline timeline = {0};
    timeline_read(&timeline, timeline_path(results->folder, row.number), &error); // some have none
    for (int i = 0; i < timeline.count; i++) {
        char text[100];
        SCRAWL(text);
        timeline.spans[i].name = names_add(&timeline.names, text);
    }
    SET_TEXT(row.point.experiment, "%s", name);
    // Launch modes side by side need pairs of rows that differ in nothing else.
    static OwnKernel own;
    if (row.number % 2) {
        SCRAWL(own.file);
        SCRAWL(own.function);
        SCRAWL(own.arguments);
    }
    row.point.own = own;
    row.point.launch = row.number % 2 ? LAUNCH_STREAMS : LAUNCH_GRAPH;
    row.point.streams = 4;
    SCRAWL(row.device);
    SCRAWL(row.verdict.evidence);
    SCRAWL(row.note.text);
    row.figures.samples = 0;
    assert_ok(store_row(FOLDER, &row, &(Outcome){.timeline = &timeline}, &error), error);
    timeline_free(&timeline);
}

// Written here by hand, as streamlab's own writer would tidy the text.
static void store_scrawled_meta(const Results *results) {
    const char *const names[] = {"version", "started", "host", "profile", "predicted_for"};
    json_t *root = json_load_file(path_in(results->folder, "meta.json").text, 0, NULL);
    json_t *device = json_object_get(root, "device");
    const char *text = "'\n`>../../ran`\033[2J\302\233\"";
    for (int i = 0; i < COUNT_OF(names); i++)
        json_put(root, names[i], json_string(text));
    json_put(device, "name", json_string(text));
    json_put(device, "driver", json_string(text));
    json_put(root, "command", json_pack("[s]", text));
    json_put(root, "environment", json_pack("{ss}", text, text));
    Error error;
    assert_ok(json_save(root, path_in(FOLDER, "meta.json"), 0, &error), error);
}

static void scrawl_on_path(Explanation *explanation) {
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        PathRow *row = &explanation->account.at[explanation->account.count++];
        *row = (PathRow){.cause = cause, .time = 1000, .at_most = 500, .count = 3, .line = 7};
        SCRAWL(row->name);
        SCRAWL(row->file);
        SCRAWL(row->caller);
        SCRAWL(row->library_file);
        SCRAWL(row->range);
    }
    explanation->what_ifs.count = 1;
    SCRAWL(explanation->what_ifs.at->question);
}

static void store_scrawled_explanation(Results *results) {
    Error error;
    Explanation *explanation = results->explanation;
    for (int i = 0; i < explanation->finding_count; i++) {
        Finding *finding = &explanation->findings[i];
        SCRAWL(finding->evidence);
        SCRAWL(finding->calls);
        SCRAWL(finding->kernels);
        SCRAWL(finding->advice);
        SCRAWL(finding->condition);
        SCRAWL(finding->title);
        SCRAWL(finding->file);
        SCRAWL(finding->caller);
        SCRAWL(finding->source);
        SCRAWL(finding->range);
        SCRAWL(finding->other_lines);
        if (random_below(2))
            SCRAWL(finding->fix);
        SCRAWL(finding->recipe);
    }
    scrawl_on_path(explanation);
    SCRAWL(explanation->note.text);
    SCRAWL(results->meta.program);
    assert_ok(timeline_read(&explanation->timeline, timeline_path(results->folder, 1), &error) &&
                  store_explanation(FOLDER, explanation, &results->meta, &error),
              error);
}

static void store_scrawled(const char *fixture) {
    Error error;
    Path folder;
    Results results;
    assert_ok(results_read(&results, fixture, &error) && remove_folder(FOLDER, &error) &&
                  store_create(FOLDER, "", &folder, &error) && store_headers(FOLDER, &error),
              error);
    store_scrawled_meta(&results);
    char name[NAME_SIZE];
    SCRAWL(name);
    for (int i = 0; i < results.row_count; i++)
        store_scrawled_row(&results, results.rows[i], name);
    for (int i = 0; i < results.proof_count; i++) {
        Proof *proof = &results.proofs[i];
        SCRAWL(proof->remedy.change);
        SCRAWL(proof->remedy.advice);
        SCRAWL(proof->note.text);
        assert_ok(store_proof(FOLDER, proof, &error), error);
    }
    if (results.explanation)
        store_scrawled_explanation(&results);
    results_free(&results);
}

static void assert_printable(char *text) {
    for (char *rest = text; rest;) {
        char *line = strsep(&rest, "\n");
        char *copy = new_text("%s", line);
        assert_string_equal(line, make_printable(copy));
        free(copy);
    }
    free(text);
}

static void report_in(Format format) {
    Error error;
    Results results;
    Memo shown;
    assert_ok(results_read(&results, FOLDER, &error), error);
    ReportOptions options = {
        .graphs = format == FORMAT_TEXT, .page = format == FORMAT_TEXT, .format = format};
    assert_int_equal(
        (results.explanation ? report_recording : report)(memo_open(&shown), &results, options),
        EXIT_DONE);
    assert_printable(memo_close(&shown));
    results_free(&results);
}

TEST(awkward_text_in_every_cell_and_key_stays_text) {
    const char *const fixtures[] = {"own-kernel", "own-kernel", "format-1-trace", "blocking"};
    for (int i = 0; i < COUNT_OF(fixtures); i++) {
        store_scrawled(path_in("tests/fixtures", fixtures[i]).text);
        report_in(FORMAT_TEXT);
        report_in(i % 2 ? FORMAT_CSV : FORMAT_MARKDOWN);
        assert_int_equal(access(WITNESS, F_OK), -1);
        assert_int_equal(access(FOLDER "/graphs/modes.svg", F_OK), i < 2 ? 0 : -1);
        Error error;
        char *page = file_read(FOLDER "/report.html", 64 * MIB, NULL, &error);
        assert_ok(page, error);
        assert_has(page, "<img");
        // A recording's page ends with its own script.
        const char *script = strstr(page, "<script");
        assert_true(!script ||
                    (script > strstr(page, "The machine") && !strstr(script + 1, "<script")));
        assert_printable(page);
    }
}

TEST(a_long_name_is_cut_but_stays_apart_from_others) {
    char name[3001] = "";
    while (strlen(name) < 2990)
        APPEND(name, "\346\227\245");
    Names names = {0};
    assert_int_equal(span_name_add(&names, name), 0);
    APPEND(name, "x");
    assert_int_equal(span_name_add(&names, name), 1);
    assert_in_range(strlen(names.at[1]), 190, 200);
    assert_null(strchr(names.at[1], '?'));
    assert_int_equal(span_name_add(&names, names.at[1]), 1);
    names_free(&names);
}
