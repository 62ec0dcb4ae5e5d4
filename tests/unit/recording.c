// Reading the files that traced processes leave.
#include "trace/recording.h"
#include "base/file.h"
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
    Recording recording;
    assert_ok(output_close(&output, &error) && recording_read(&recording, FOLDER, &error), error);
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
    assert_int_equal(recording.untimed, 2);
    assert_string_equal(recording.names.at[0], "k??");
    recording_free(&recording);
}
