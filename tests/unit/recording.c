// Reading the files that traced processes leave, and the one that a results folder keeps.
#include "recording/recording.h"
#include "base/file.h"
#include "recording/evidence/copies.h"
#include "recording/recording_file.h"
#include "recording/sites.h"
#include "recording/trace/call_names.h"
#include "recording/tracer/collect.h"
#include "support/testing.h"

#define FOLDER "build/checked/records"

static Recording recording_of(const char *name, const Record *records, int count) {
    Error error;
    Output output;
    assert_ok(make_folders(FOLDER, &error) &&
                  output_open(&output, path_in(FOLDER, "one" RECORDS_SUFFIX), &error),
              error);
    fwrite(&(Record){.amount = (int64_t)strlen(name), .kind = RECORD_NAME}, sizeof(Record), 1,
           output.file);
    fputs(name, output.file);
    fwrite(records, sizeof(Record), (size_t)count, output.file);
    Recording recording = {0};
    assert_ok(output_close(&output, &error) && recording_collect(&recording, FOLDER, true, &error),
              error);
    return recording;
}

TEST(only_a_call_loses_its_suffix) {
    const Record records[] = {{1, 2, .kind = RECORD_CALL}, {3, 4, .kind = RECORD_KERNEL}};
    Recording recording = recording_of("cube_v2_ptsz", records, COUNT_OF(records));
    assert_string_equal(recording.names.at[recording.calls.at->name], "cube");
    assert_string_equal(recording.names.at[recording.work.at->name], "cube_v2_ptsz");
    recording_free(&recording);
}

TEST(work_with_no_times_is_counted) {
    const Record records[] = {{3, 4, .kind = RECORD_KERNEL},
                              {0, 0, .kind = RECORD_KERNEL},
                              {5, 0, .kind = RECORD_UPLOAD},
                              {0, 0, .kind = RECORD_EVENT}};
    Recording recording = recording_of("k\377\033", records, COUNT_OF(records));
    assert_has(recording.note.text, "no times for 2 kernels or copies");
    assert_string_equal(recording.names.at[0], "k??");
    recording_free(&recording);
}

TEST(a_cut_off_file_keeps_its_whole_records_and_dropped_ones_are_counted) {
    Error error;
    Output output;
    size_t size = 0;
    char *bytes = file_read("tests/fixtures/traces/none.records", MIB, &size, &error);
    assert_ok(bytes && make_folders(FOLDER, &error) &&
                  output_open(&output, path_in(FOLDER, "one" RECORDS_SUFFIX), &error),
              error);
    fwrite(&(Record){.amount = 7, .kind = RECORD_DROPPED}, sizeof(Record), 1, output.file);
    fwrite(bytes, 1, size - 1, output.file);
    Recording recording = {0};
    assert_ok(output_close(&output, &error) && recording_collect(&recording, FOLDER, true, &error),
              error);
    assert_has(recording.note.text, "1 process did not end through exit()");
    assert_has(recording.note.text, "CUPTI dropped 7 records");
    assert_int_equal(recording.work.count, 41);
    recording_free(&recording);
    free(bytes);
}

static void assert_same_records(Records a, Records b) {
    assert_int_equal(a.count, b.count);
    for (int i = 0; i < a.count; i++)
        assert_memory_equal(&a.at[i], &b.at[i], sizeof(Record));
}

static Record random_record(void) {
    int64_t start = (int64_t)random_below(INT_MAX) << random_below(28);
    return (Record){.start = start,
                    .end = random_below(2) ? 0 : start + random_below(INT_MAX),
                    .amount = random_below(INT_MAX) - 5,
                    .correlation = (uint32_t)random_below(INT_MAX) * 2,
                    .owner = (uint32_t)random_below(3),
                    .name = 0,
                    .id = (uint32_t)random_below(INT_MAX),
                    .shared = (uint32_t)random_below(2),
                    .block = (uint16_t)random_below(65536),
                    .registers = (uint16_t)random_below(256),
                    .process = (uint16_t)random_below(2),
                    .kind = (uint8_t)random_below(RECORD_KINDS),
                    .device = (uint8_t)random_below(256),
                    .variety = (uint8_t)random_below(3)};
}

TEST(a_saved_recording_comes_back_whole_and_a_cut_one_is_refused) {
    Error error;
    Recording saved = {.zero = 12345, .processes = 2, .note = {"a note"}};
    names_add(&saved.names, "k<float>(int*)");
    for (int i = 0; i < 500; i++) {
        Record record = random_record();
        if (record.kind == RECORD_SITE) // these are numbers of names
            record.owner = record.shared = record.correlation = 0;
        recording_add(&saved, record);
    }
    Path path = path_in("build/checked", "recording.bin");
    Recording loaded;
    assert_ok(recording_save(&saved, path, WITH_SOURCE, &error) &&
                  recording_load(&loaded, path, &error),
              error);
    assert_same_records(saved.calls, loaded.calls);
    assert_same_records(saved.work, loaded.work);
    assert_same_records(saved.facts, loaded.facts);
    assert_true(loaded.zero == 12345 && loaded.processes == 2);
    assert_string_equal(loaded.note.text, "a note");
    assert_string_equal(loaded.names.at[0], "k<float>(int*)");
    recording_free(&loaded);
    size_t size = 0;
    char *bytes = file_read(path.text, MIB, &size, &error);
    for (int i = 0; i < 50; i++) {
        SET_TEXT(path.text, "%s", scratch_file(bytes, 22 + (size_t)random_below((int)size - 22)));
        assert_false(recording_load(&loaded, path, &error));
        assert_has(error.text, "is cut off at byte");
        recording_free(&loaded);
    }
    free(bytes);
    recording_free(&saved);
}

TEST(a_saved_recording_keeps_no_line_of_source_unless_asked) {
    Recording saved = {.processes = 1};
    recording_add_site(&saved, (Site){"a.py", "main", "login(token)", 3, .range = "step"});
    recording_add_site(&saved, (Site){"../../home/me/b.py", "work", "work", .line = 9});
    recording_add(&saved, (Record){1, 2, .name = (uint32_t)names_add(&saved.names, "cudaFree")});
    Error error;
    Recording loaded;
    Path path = path_in("build/checked", "recording.bin");
    assert_ok(recording_save(&saved, path, WITHOUT_SOURCE, &error) &&
                  recording_load(&loaded, path, &error),
              error);
    assert_int_equal(loaded.names.count, saved.names.count - 1);
    Site first = site_of_record(&loaded.facts.at[0], &loaded.names);
    assert_string_equal(
        label("%s %s '%s' %s", first.file, first.function, first.text, first.range).text,
        "a.py main '' step");
    assert_string_equal(site_of_record(&loaded.facts.at[1], &loaded.names).file, "b.py");
    assert_string_equal(loaded.names.at[loaded.calls.at->name], "cudaFree");
    recording_free(&loaded);
    recording_free(&saved);
}

static uint32_t last_apart;

static void note_seen(uint32_t correlation, Seen seen, uint32_t apart) {
    (void)correlation;
    assert_int_equal(seen, SEEN_SAME_BYTES);
    last_apart = apart;
}

static void note_missed(const char *what) {
    (void)what;
    skip();
}

// One line uploads batches in turn, each to the memory that it had before.
static uint32_t apart_of_batches(int batches) {
    static char data[2][256] = {"one", "other"};
    for (int pass = 0; pass < 40; pass++)
        copies_after_copy((Copy){(uintptr_t)data[pass % batches],
                                 (uintptr_t)(100 * batches + pass % batches), sizeof *data,
                                 .is_upload = true, .place = (uint64_t)batches});
    return last_apart;
}

TEST(the_same_bytes_come_with_how_long_ago_they_were_uploaded) {
    copies_start((Witness){note_seen, note_missed});
    assert_int_equal(apart_of_batches(1), 1);
    assert_int_equal(apart_of_batches(2), 2);
}

TEST(a_call_that_only_asks_about_an_allocation_makes_none) {
    assert_int_equal(call_facts("cuMemGetAllocationGranularity").action, DO_CALL);
    assert_int_equal(call_facts("cuMemRetainAllocationHandle").action, DO_CALL);
    assert_int_equal(call_facts("cuMemAddressFree").action, DO_SET_UP);
    assert_int_equal(call_facts("cuMemAllocPitch").action, DO_MALLOC);
}
