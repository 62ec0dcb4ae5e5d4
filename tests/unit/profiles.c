// The readers of other tools' profiles, on files made to show one thing each.
#include <archive.h>
#include <archive_entry.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memo.h"
#include "explaining.h"
#include "recording/import/assume.h"

#define SMALL "tests/fixtures/profiles/small.json"

static Error note;

static const Explanation *of_file(const char *path, WindowChoice window) {
    Error error;
    Imported imported;
    Profile profile = h100();
    assert_ok(import_profile(path, &imported, &error), error);
    TraceCosts costs = assume_the_rest(&imported, &profile, false, &error);
    profile.device = imported.device;
    const Explanation *explanation =
        explained_with(&imported.recording, profile, costs, (ExplainOptions){.window = window});
    note = explanation->note;
    return explanation;
}

static const Explanation *whole(const char *path) {
    return of_file(path, (WindowChoice){.kind = WINDOW_WHOLE});
}

static void check_refusal(const char *path, const char *reason) {
    Error error;
    Imported imported;
    if (import_profile(path, &imported, &error))
        FAIL_TEST("it is not refused as %s", reason);
    assert_has(error.text, reason);
    recording_free(&imported.recording);
}

static const char *text_file(const char *text) {
    return scratch_file(text, strlen(text));
}

// small.json without the lines that hold `part`, of those after the first `kept`.
static const char *small_without(const char *part, int kept) {
    Error error;
    Memo memo;
    char *text = file_read(SMALL, MIB, NULL, &error);
    memo_open(&memo);
    for (char *rest = text; rest;) {
        char *line = strsep(&rest, "\n");
        fputs(strstr(line, part) && kept-- <= 0 ? line[strlen(line) - 1] == ',' ? "{}," : "{}"
                                                : line,
              memo.out);
    }
    free(text);
    text = memo_close(&memo);
    const char *path = text_file(text);
    free(text);
    return path;
}

TEST(a_made_up_profile_gives_its_round_figures) {
    const Explanation *explanation = whole(SMALL);
    assert_near(explanation->gpus->kernels, 8, 0);
    assert_near(explanation->gpus->busy, 4 * 1052, 1e-3);
    assert_near(explanation->gpus->compute, 4000, 1e-3);
    assert_near(explanation->gpus->communication, 200, 1e-3);
    assert_near(explanation->gpus->communication_overlap, 0, 1e-3);
    assert_near(explanation->gpus->pass_count, 4, 0);
    assert_near(explanation->totals.at->each_pass, 2100, 1e-3);
    assert_near(explanation->gpus->replay_error, 0, 0.1);
    const Finding *first = explanation->findings;
    assert_string_equal(first->fix, "async");
    assert_near(first->saves, 3 * 1050, 100);
    assert_string_equal(first->range, "aten::item");
    assert_true(first->line == 7 && first->process == 42);
    assert_string_equal(note.text, "");
}

TEST(each_way_of_choosing_a_window_takes_its_own_part) {
    assert_near(of_file(SMALL, (WindowChoice){WINDOW_RANGE, .range = "ProfilerStep#2"})->gpus->busy,
                1052, 1e-3);
    assert_near(interval_length(
                    of_file(SMALL, (WindowChoice){WINDOW_RANGE, .range = "ProfilerStep"})->window),
                8400, 1e-3);
    const Explanation *cut = of_file(SMALL, (WindowChoice){WINDOW_TIMES, .times = {1508, 3208}});
    assert_near(cut->gpus->busy, 500 + 52 + 100, 1e-3);
    assert_near(cut->gpus->kernels, 3, 0);
}

TEST(a_hole_in_a_profile_is_told_of_and_promises_no_more) {
    static const struct {
        const char *part, *told;
    } holes[] = {{"Stream Wait Event", "enable_cuda_sync_events"},
                 {"cudaLaunchKernel", "no recorded launch"},
                 {"\"cudaEventRecord", "no recorded event"}};
    double most = whole(SMALL)->findings->saves;
    for (int i = 0; i < COUNT_OF(holes); i++) {
        const Explanation *explanation = whole(small_without(holes[i].part, 0));
        assert_has(note.text, holes[i].told);
        assert_near(explanation->gpus->replay_error, 0, 1);
        assert_near(explanation->gpus->busy, 4 * 1052, 1e-3);
        assert_true(explanation->gpus->all_fixes <= 1.05 * most);
    }
}

#define CALL(name, at, length, id)                                                               \
    "{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"" name "\",\"ts\":" at ",\"dur\":" length \
    ",\"args\":{\"correlation\":" id "}},"
#define LAUNCH(at, id) CALL("cudaLaunchKernel", at, "4", id)
#define KERNEL(at, length, id)                                                    \
    "{\"args\":{\"correlation\":" id                                              \
    ",\"name\":\"no\"},\"ph\":\"X\",\"cat\":\"Kernel\",\"name\":\"k\",\"ts\":" at \
    ",\"dur\":" length "},"
#define QUERY                                                                                     \
    "{\"ph\":\"X\",\"cat\":\"Runtime\",\"name\":\"cudaEventQuery\",\"ts\":5,\"dur\":0,\"args\":{" \
    "\"correlation\":9}}"

TEST(a_late_start_with_no_reason_is_kept_and_counts_as_error) {
    const Explanation *explanation = whole(text_file("[" LAUNCH("0", "1") KERNEL(
        "4", "396", "1") LAUNCH("10", "2") KERNEL("700", "300", "2") QUERY "]"));
    assert_near(explanation->gpus->kept_delay, 30, 0.1);
    assert_near(explanation->gpus->replay_error, 30, 0.5);
    assert_int_equal(explanation->finding_count, 0);
}

TEST(a_time_since_1970_keeps_its_nanoseconds) {
    const Explanation *explanation =
        whole(text_file("\xEF\xBB\xBF [" KERNEL("1700000000000000.001", "0.003", "1")
                            KERNEL("\"1.700000000000000005e15\"", "1e-3", "2") "{}]"));
    assert_near(explanation->gpus->busy, 0.004, 1e-9);
    assert_near(interval_length(explanation->window), 0.006, 1e-9);
    assert_string_equal(explanation->totals.at[1].name, "k");
}

TEST(what_cannot_be_explained_is_refused_with_its_reason) {
    static const char *const cases[][2] = {
        {"", "it is empty"},
        {"hello", "not a profile"},
        {"{\"a\": 1}", "no traceEvents"},
        {"{\"traceEvents\": []}", "ProfilerActivity.CUDA"},
        {"[" KERNEL("1", "1", "1"), "cut off"},
        {"[{}] {}", "not valid JSON at byte 5"},
        {"[{\"ph\":\"X\",\"cat\":\"mtia_runtime\"}]", "MTIA"},
        {"[{\"ph\":\"X\",\"name\":\"fusion\",\"args\":{\"hlo_module\":\"jit_f\"}}]", "JAX"},
        {"[{\"ph\":\"X\",\"cat\":\"v8\"}]", "another tool"},
        {"[" KERNEL("1e30", "1", "1") "{}]", "out of range"},
        {"[{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"hipLaunchKernel\"}]", "AMD"},
        {"NVIDIA Tegra Profiler Report", "nsys export --type sqlite"},
        {"SQLite format 3", "database is"},
        {"\x1f\x8b\x08", "gzip file is cut off"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        check_refusal(text_file(cases[i][0]), cases[i][1]);
    char deep[100] = "";
    check_refusal(text_file(memset(deep, '[', sizeof deep - 1)), "limit of 64");
}

// small.json, with every `old` made `new`.
static const char *small_with(const char *old, const char *new) {
    Error error;
    Memo memo;
    char *text = file_read(SMALL, MIB, NULL, &error);
    const char *rest = text;
    memo_open(&memo);
    for (const char *at = NULL; (at = strstr(rest, old)); rest = at + strlen(old))
        fprintf(memo.out, "%.*s%s", (int)(at - rest), rest, new);
    fputs(rest, memo.out);
    free(text);
    text = memo_close(&memo);
    const char *path = text_file(text);
    free(text);
    return path;
}

static void check_same_as_small(const char *path) {
    const Explanation *explanation = whole(path);
    assert_near(explanation->gpus->busy, 4 * 1052, 1e-3);
    assert_near(explanation->findings->saves, 3 * 1050, 100);
}

TEST(a_value_that_is_not_json_loses_only_itself_and_is_counted) {
    static const char *const values[] = {
        "inf",         "-Infinity",         "NaN",          "",
        "\"a\tb\nc\"", "\"C:\\Users\\me\"", "\"x[\"y\"]\"", "\"say \"hi\"\""};
    for (int i = 0; i < COUNT_OF(values); i++) {
        check_same_as_small(
            small_with("\"bytes\": 4", label("\"note\": %s, \"bytes\": 4", values[i]).text));
        assert_has(note.text, "4 values in the file are not valid JSON");
    }
    assert_near(whole(small_with("\"ts\": 2008, \"dur\": 1000", "\"ts\" 2008"))->gpus->kernels, 7,
                0);
    assert_has(note.text, "1 event could not be read");
}

TEST(a_copy_whose_kind_is_in_its_args_is_of_that_kind) {
    const Explanation *explanation = whole(
        small_with("\"Memcpy DtoH (Device -> Pinned)\"",
                   "\"Memcpy\", \"args\": {\"copy kind\": \"DtoH\", \"dst kind\": \"pageable\"}"));
    const Total *copy = explanation->totals.at;
    while (copy < explanation->totals.at + explanation->totals.count && copy->kind != TOTAL_COPY)
        copy++;
    assert_string_equal(copy->name, "pageable download");
    assert_int_equal(copy->count, 4);
    check_same_as_small(small_with("\"wait_on_stream\": 7", "\"wait_on_stream\": -1"));
    assert_has(note.text, "4 waits between streams name no recorded event");
}

TEST(the_sms_of_a_gpu_that_the_file_does_not_describe_are_not_counted) {
    assert_near(whole(SMALL)->gpus->sms_used, 100, 1e-6);
    const Explanation *explanation = whole(small_with("deviceProperties", "unknown"));
    assert_true(isnan(explanation->gpus->sms_used));
    for (int i = 0; i < explanation->account.count; i++)
        assert_true(isnan(explanation->account.at[i].sms_used));
}

#define RANGE(category, name, at, length, stack)                                                 \
    "{\"ph\":\"X\",\"cat\":\"" category "\",\"name\":\"" name "\",\"ts\":" at ",\"dur\":" length \
    ",\"args\":{\"Call stack\":\"" stack "\"}},"

// The profile of these events, in which a kernel of 100 us is launched at 10, 200 and 400 us.
static const Explanation *around_three_kernels(const char *events) {
    static const char kernels[] = LAUNCH("10", "1") KERNEL("14", "100", "1") LAUNCH("200", "2")
        KERNEL("204", "100", "2") LAUNCH("400", "3") KERNEL("404", "100", "3");
    char *text = new_text("[%s%s{}]", events, kernels);
    const char *path = text_file(text);
    free(text);
    return whole(path);
}

static double time_at(const Explanation *explanation, const char *frames) {
    double time = 0;
    for (int i = 0; i < explanation->account.stack_count; i++)
        if (strcmp(explanation->account.stacks[i].frames, frames) == 0)
            time += explanation->account.stacks[i].time;
    return time;
}

TEST(an_operators_stack_goes_above_it_and_a_steps_stack_nowhere) {
    const Explanation *explanation =
        around_three_kernels(RANGE("Operator", "ProfilerStep#1", "0", "420", "train.py(54): main")
                                 RANGE("Operator", "aten::mm", "395", "20", "train.py(46): main"));
    assert_near(time_at(explanation, "main (train.py:46);aten::mm;kernel: k"), 100, 1);
    for (int i = 0; i < explanation->account.stack_count; i++)
        assert_null(strstr(explanation->account.stacks[i].frames, "train.py:54"));
}

TEST(a_long_files_name_is_whole_or_is_seen_to_be_cut) {
    static const char *const names[][2] = {
        {"a_file_whose_name_has_35_letters.py", "a_file_whose_name_has_35_letters.py:7"},
        {"a_file_whose_name_is_too_long_for_any_row.py",
         "a_file_whose_name_is_too_long_for_an...:7"}};
    for (int i = 0; i < COUNT_OF(names); i++)
        assert_has(whole(small_with("train.py", names[i][0]))->account.stacks->frames, names[i][1]);
}

TEST(ranges_that_differ_in_a_layers_index_are_one_place) {
    static const char *const names[][2] = {{"run (block.14.layer.0)", "run (block.*.layer.*)"},
                                           {"block.3.attention", "block.*.attention"},
                                           {"rate 0.5) of 1.2.3", "rate 0.5) of 1.2.3"}};
    for (int i = 0; i < COUNT_OF(names); i++) {
        char *range = new_text(RANGE("user_annotation", "%s", "395", "20", ""), names[i][0]);
        assert_near(time_at(around_three_kernels(range), label("%s;kernel: k", names[i][1]).text),
                    100, 1);
        free(range);
    }
}

#define LOADER "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__"

TEST(a_loaders_finding_names_the_loader_and_not_the_call_that_follows) {
    const Explanation *explanation =
        around_three_kernels(RANGE("user_annotation", LOADER, "20", "175", "")
                                 RANGE("user_annotation", LOADER, "210", "185", ""));
    const Finding *finding = finding_of(explanation, "overlap-host");
    assert_near(explanation->gpus->untraced - finding->saves, 3 * 100, 10);
    assert_string_equal(finding->range, LOADER);
    assert_string_equal(finding->calls, "");
}

TEST(all_that_lies_within_a_loader_with_workers_is_waiting_for_them) {
    const Explanation *explanation =
        around_three_kernels(RANGE("user_annotation", LOADER, "20", "175", "")
                                 RANGE("user_annotation", "get", "22", "170", "")
                                     RANGE("user_annotation", LOADER, "210", "185", "")
                                         RANGE("user_annotation", "get", "212", "180", ""));
    const Finding *finding = finding_of(explanation, "overlap-host");
    assert_near(explanation->gpus->untraced - finding->saves, 3 * 100, 10);
    assert_has(finding->evidence, "for the DataLoader's workers");
}

// Each library frees nothing as it starts, to make sure that CUDA has.
TEST(set_up_with_no_loop_around_it_is_not_to_be_taken_out_of_one) {
    static const char text[] = "[" CALL("cudaFree", "0", "6000", "11") LAUNCH("6010", "1")
        KERNEL("6014", "10", "1") CALL("cudaFree", "6100", "500", "12") CALL(
            "cudaMemsetAsync", "6610", "4",
            "2") "{\"ph\":\"X\",\"cat\":\"gpu_memset\",\"name\":\"Memset\",\"ts\":6614,\"dur\":2,"
                 "\"args\":{\"correlation\":2}}," CALL("cudaFree", "6700", "300", "13")
                     LAUNCH("7010", "3") KERNEL("7014", "10", "3") "{}]";
    const Explanation *explanation = whole(text_file(text));
    assert_near(explanation->account.at->time, 6800, 50);
    assert_null(finding_of(explanation, "reuse"));
}

typedef int ArchiveSetter(struct archive *archive);

static void add_member(struct archive *archive, const char *name, const char *text) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, (int64_t)strlen(text));
    assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
    assert_int_equal(archive_write_data(archive, text, strlen(text)), strlen(text));
    archive_entry_free(entry);
}

// Some copies of small.json, after a file of another kind if the format can hold several.
static const char *packed(ArchiveSetter *format, ArchiveSetter *filter, int copies) {
    Error error;
    const char *path = text_file("");
    char *text = file_read(SMALL, MIB, NULL, &error);
    struct archive *archive = archive_write_new();
    assert_int_equal(format(archive), ARCHIVE_OK);
    assert_int_equal(filter(archive), ARCHIVE_OK);
    assert_int_equal(archive_write_open_filename(archive, path), ARCHIVE_OK);
    if (format != archive_write_set_format_raw)
        add_member(archive, "settings.json", "{}");
    for (int i = 0; i < copies; i++)
        add_member(archive, label("run/rank%d.json", i).text, text);
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
    free(text);
    return path;
}

TEST(a_profile_is_the_same_however_it_is_packed) {
    static ArchiveSetter *const ways[][2] = {
        {archive_write_set_format_raw, archive_write_add_filter_gzip},
        {archive_write_set_format_raw, archive_write_add_filter_zstd},
        {archive_write_set_format_raw, archive_write_add_filter_xz},
        {archive_write_set_format_raw, archive_write_add_filter_bzip2},
        {archive_write_set_format_zip, archive_write_add_filter_none},
        {archive_write_set_format_pax, archive_write_add_filter_none},
        {archive_write_set_format_gnutar, archive_write_add_filter_gzip},
        {archive_write_set_format_ustar, archive_write_add_filter_zstd}};
    for (int i = 0; i < COUNT_OF(ways); i++) {
        const char *path = packed(ways[i][0], ways[i][1], 1);
        check_same_as_small(path);
        struct stat facts;
        assert_int_equal(stat(path, &facts), 0);
        assert_int_equal(truncate(path, facts.st_size / 3), 0);
        check_refusal(path, "again");
    }
    assert_int_equal(
        whole(packed(archive_write_set_format_zip, archive_write_add_filter_none, 2))->ranks.count,
        2);
    check_refusal(packed(archive_write_set_format_zip, archive_write_add_filter_none, 0),
                  "holds no PyTorch or Nsight Systems profile");
}

TEST(any_text_in_a_profile_is_read_or_refused) {
    Error error;
    int read_count = 0;
    for (int trial = 0; trial < 300; trial++) {
        size_t size = 0;
        char *text = file_read(SMALL, MIB, &size, &error);
        for (int change = random_below(4); change >= 0; change--)
            text[random_below((int)size)] = "\"\\{}[],: \n"[random_below(11)];
        Imported imported;
        read_count += import_profile(scratch_file(text, size), &imported, &error);
        recording_free(&imported.recording);
        free(text);
    }
    assert_in_range(read_count, 240, 300);
}

TEST(a_small_file_that_unpacks_to_a_huge_value_is_refused) {
    const char *path = text_file("");
    gzFile file = gzopen(path, "wb1");
    char *filling = memset(NEW(char, MIB), 'a', MIB);
    gzputs(file, "[\"");
    for (int i = 0; i < 18; i++)
        gzwrite(file, filling, MIB);
    gzclose(file);
    free(filling);
    check_refusal(path, "over the limit of 16 MiB");
}

TEST(a_damaged_profile_is_refused_or_explained_and_never_crashes) {
    Error error;
    size_t size = 0;
    char *text = file_read(SMALL, MIB, &size, &error);
    int explained_count = 0;
    for (int trial = 0; trial < 150; trial++) {
        for (int change = 0; change < 20; change++) {
            char *at = &text[random_below((int)size)];
            if (*at >= '0' && *at <= '9')
                *at = (char)('1' + random_below(9));
        }
        Imported imported;
        const char *path = scratch_file(text, size);
        bool is_read = import_profile(path, &imported, &error);
        recording_free(&imported.recording);
        const Explanation *explanation = is_read ? whole(path) : NULL;
        explained_count += is_read;
        assert_true(!is_read || explanation->gpus->busy <= interval_length(explanation->window));
        if (!is_read || trial % 5 == 4) {
            free(text);
            text = file_read(SMALL, MIB, &size, &error);
        }
    }
    free(text);
    assert_in_range(explained_count, 20, 150);
}

static const char *database(const char *sql) {
    const char *path = "build/checked/made-up.sqlite";
    remove(path);
    sqlite3 *handle = NULL;
    assert_int_equal(sqlite3_open(path, &handle), SQLITE_OK);
    assert_int_equal(sqlite3_exec(handle, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(handle);
    return path;
}

// Two processes each call their own GPU 0 and use the same correlation ids. Each runs ten kernels.
// Process 10 keeps its GPU busy, and process 20 waits 1 ms for each and then works for 1 ms.
#define TWO_PROCESSES                                                                              \
    "CREATE TABLE StringIds(id, value); INSERT INTO StringIds VALUES (1, "                         \
    "'cudaLaunchKernel_v7000'), (2, 'k'), (3, 'cudaDeviceSynchronize_v3020');"                     \
    "CREATE TABLE TARGET_INFO_CUDA_DEVICE(pid, cudaId, gpuId); INSERT INTO "                       \
    "TARGET_INFO_CUDA_DEVICE VALUES (10, 0, 3), (20, 0, 5);"                                       \
    "CREATE TABLE n(i); INSERT INTO n VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);"    \
    "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId);"      \
    "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(end, start, globalPid, correlationId, shortName, "    \
    "deviceId, streamId);"                                                                         \
    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT i * 5000, i * 5000 + 4000, 10 << 24, i, 1 "    \
    "FROM n;"                                                                                      \
    "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT (i + 1) * 2000000, i * 2000000 + 4000, 10 << "  \
    "24, i, 2, 0, 7 FROM n;"                                                                       \
    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT i * 2000000, i * 2000000 + 4000, 20 << 24, "   \
    "i, 1 FROM n;"                                                                                 \
    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT i * 2000000 + 5000, i * 2000000 + 1005000, "   \
    "20 << 24, i + 100, 3 FROM n;"                                                                 \
    "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT i * 2000000 + 1004000, i * 2000000 + 4000, 20 " \
    "<< 24, i, 2, 0, 7 FROM n;"

TEST(each_physical_gpu_has_its_row_and_a_sound_process_hides_no_finding) {
    const Explanation *explanation = whole(database(TWO_PROCESSES));
    assert_int_equal(explanation->gpu_count, 2);
    assert_near(explanation->gpus[0].gpu, 5, 0);
    assert_near(explanation->gpus[0].busy, 10000, 1e-3);
    assert_near(explanation->gpus[1].gpu, 3, 0);
    assert_near(explanation->gpus[1].busy, 19960, 1e-3);
    assert_int_equal(explanation->finding_count, 1);
    const Finding *finding = explanation->findings;
    assert_true(strcmp(finding->fix, "overlap-host") == 0 && finding->device == 5 &&
                finding->process == 20);
    assert_near(finding->saves, 9000, 200);
}

// The second process's waits call its GPU 0, while its kernels call it 1.
TEST(a_wait_is_on_the_gpu_of_its_context) {
    const Explanation *explanation = whole(database(
        TWO_PROCESSES
        "DROP TABLE TARGET_INFO_CUDA_DEVICE; ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD contextId "
        "DEFAULT 1;"
        "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = 1 WHERE globalPid = 20 << 24;"
        "UPDATE StringIds SET value = 'cudaStreamSynchronize' WHERE id = 3;"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION AS SELECT 0 deviceId, 1 contextId, 7 "
        "streamId, 20 << 24 globalPid, i + 100 correlationId, 3 syncType FROM n;"));
    assert_int_equal(explanation->findings->device, 1);
    assert_near(explanation->findings->saves, 9000, 200);
}

TEST(a_database_that_would_compute_or_lacks_its_last_changes_is_refused) {
    check_refusal(database("CREATE VIEW StringIds AS SELECT 1 id"), "StringIds is a view");
    check_refusal(database(TWO_PROCESSES
                           "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL RENAME TO k;"
                           "CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS SELECT * FROM k"),
                  "CUPTI_ACTIVITY_KIND_KERNEL is a view");
    check_refusal(database("CREATE TABLE StringIds(id, value AS (zeroblob(1e6)))"),
                  "generated column");
    const char *path = database(TWO_PROCESSES);
    Label log = label("%s-wal", path);
    assert_int_equal(symlink(basename(path), log.text), 0);
    check_refusal(path, "-wal file");
    assert_int_equal(remove(log.text), 0);
    check_refusal(database("CREATE TABLE other(a)"), "not one that Nsight Systems exported");
}

TEST(nsights_grid_counts_in_all_three_dimensions) {
    const char *path =
        database(TWO_PROCESSES "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD gridX DEFAULT 2;"
                               "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD gridY DEFAULT 3;"
                               "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD gridZ DEFAULT 11;"
                               "CREATE TABLE TARGET_INFO_GPU AS SELECT 5 id, 'Made-up' name, "
                               "80 smCount UNION SELECT 3, 'Made-up', 80");
    assert_near(whole(path)->gpus->sms_used, 100.0 * 66 / 80, 0.01);
}
