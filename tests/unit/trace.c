// Traces built by hand, and real ones cut short.
#include <sys/param.h>
#include <unistd.h>

#include "analysis/diagnosis.h"
#include "support/devices.h"
#include "support/testing.h"
#include "trace/assemble.h"

typedef struct {
    Recording capture;
    int64_t now;
    uint32_t correlation;
    int grid;
} Recorder;

static Recorder new_recorder(void) {
    Recorder recorder = {empty_recording(), .now = SECOND, .grid = 1};
    recorder.capture.processes = 1;
    return recorder;
}

static uint32_t add_call(Recorder *recorder, const char *name, int64_t until) {
    Recording *capture = &recorder->capture;
    Record call = {recorder->now, until, .correlation = ++recorder->correlation,
                   .name = (uint32_t)names_add(&capture->names, name)};
    PUSH(capture->calls.at, capture->calls.count, call);
    recorder->now = until;
    return call.correlation;
}

// It starts once it is issued, and no sooner than `ready`. Gives its end.
static int64_t add_work(Recorder *recorder, RecordKind kind, uint32_t stream, int64_t ready,
                        int64_t length) {
    Recording *capture = &recorder->capture;
    const char *call = kind == RECORD_KERNEL  ? "cudaLaunchKernel"
                       : kind == RECORD_EVENT ? "cudaEventRecord"
                                              : "cudaMemcpyAsync";
    uint32_t correlation = add_call(recorder, call, recorder->now + 4 * MICROSECOND);
    int64_t start = MAX(ready, recorder->now);
    Record work = {start,          start + length,
                   recorder->grid, correlation,
                   stream,         (uint32_t)names_add(&capture->names, "k"),
                   .block = 32,    .kind = (uint8_t)kind};
    PUSH(capture->work.at, capture->work.count, work);
    return work.end;
}

static int64_t add_launch(Recorder *recorder, uint32_t stream, int64_t length) {
    return add_work(recorder, RECORD_KERNEL, stream, 0, length);
}

static Diagnosis *diagnosis_of(Recording *capture) {
    static Diagnosis diagnosis;
    Timeline timeline = assemble_timeline(capture, 0, &test_device, 0);
    diagnose(&timeline, &test_device, &diagnosis);
    timeline_free(&timeline);
    recording_free(capture);
    return &diagnosis;
}

// Four kernels of 3 ms at once, after the same kernel alone for `alone`, if that is not 0.
static Diagnosis *after_running_alone(int64_t alone, int grid) {
    Recorder recorder = new_recorder();
    recorder.grid = grid;
    if (alone)
        add_call(&recorder, "cudaDeviceSynchronize", add_launch(&recorder, 0, alone));
    for (uint32_t stream = 0; stream < 4; stream++)
        add_launch(&recorder, stream, 3 * MILLISECOND);
    return diagnosis_of(&recorder.capture);
}

TEST(contention_needs_the_same_work_seen_alone) {
    assert_int_equal(after_running_alone(MILLISECOND, 100)->findings[0].limit, LIMIT_CONTENTION);
    assert_int_equal(after_running_alone(0, 100)->finding_count, 0);
    assert_int_equal(after_running_alone(3 * MILLISECOND, 100)->finding_count, 0);
    // Warm-ups with less work: too much less for sharing to explain, or with no SM to share.
    assert_int_equal(after_running_alone(MICROSECOND, 100)->finding_count, 0);
    assert_int_equal(after_running_alone(MILLISECOND, 1)->finding_count, 0);
}

// Each stage takes one chunk at a time, and the kernels fill the device.
static Diagnosis *of_pipeline(uint32_t streams, int64_t kernel_length) {
    static const RecordKind stages[] = {RECORD_UPLOAD, RECORD_KERNEL, RECORD_DOWNLOAD};
    Recorder recorder = new_recorder();
    recorder.grid = 10000;
    int64_t stage_free[3] = {0};
    int64_t stream_free[8] = {0};
    for (uint32_t chunk = 0; chunk < 32; chunk++)
        for (int stage = 0; stage < 3; stage++) {
            int64_t *stream = &stream_free[chunk % streams];
            *stream = stage_free[stage] =
                add_work(&recorder, stages[stage], chunk % streams, MAX(*stream, stage_free[stage]),
                         stage == 1 ? kernel_length : 300 * MICROSECOND);
        }
    return diagnosis_of(&recorder.capture);
}

TEST(a_pipeline_is_at_fault_only_when_its_copies_do_not_overlap) {
    assert_int_equal(of_pipeline(8, 100 * MICROSECOND)->finding_count, 0);
    assert_int_equal(of_pipeline(8, 900 * MICROSECOND)->finding_count, 0);
    assert_int_equal(of_pipeline(1, 300 * MICROSECOND)->findings[0].limit, LIMIT_SERIAL);
}

TEST(an_event_in_the_default_stream_is_a_barrier) {
    Recorder recorder = new_recorder();
    Records *streams = &recorder.capture.streams;
    PUSH(streams->at, streams->count, ((Record){.variety = STREAM_DEFAULT}));
    int64_t ended = 0;
    for (uint32_t stream = 1; stream <= 8; stream++) {
        PUSH(streams->at, streams->count, ((Record){.owner = stream, .variety = STREAM_BLOCKING}));
        ended = add_work(&recorder, RECORD_KERNEL, stream, ended, MILLISECOND);
        add_work(&recorder, RECORD_EVENT, 0, 0, 0);
    }
    assert_int_equal(diagnosis_of(&recorder.capture)->findings[0].limit, LIMIT_DEFAULT_STREAM);
}

TEST(polling_with_sleeps_is_waiting) {
    Recorder recorder = new_recorder();
    for (uint32_t stream = 0; stream < 8; stream++) {
        for (int64_t end = add_launch(&recorder, stream, MILLISECOND); recorder.now < end;
             recorder.now += 150 * MICROSECOND)
            add_call(&recorder, "cudaStreamQuery", recorder.now + MICROSECOND);
        add_call(&recorder, "cudaStreamQuery", recorder.now + MICROSECOND);
    }
    assert_int_equal(diagnosis_of(&recorder.capture)->findings[0].limit, LIMIT_HOST_BLOCK);
}

TEST(a_host_function_between_kernels_is_host_work) {
    Recorder recorder = new_recorder();
    int64_t ended = 0;
    for (int i = 0; i < 8; i++) {
        ended = add_work(&recorder, RECORD_KERNEL, 1, ended + MILLISECOND, MILLISECOND);
        add_call(&recorder, "cudaLaunchHostFunc", recorder.now + MICROSECOND);
    }
    assert_int_equal(diagnosis_of(&recorder.capture)->findings[0].limit, LIMIT_HOST_WORK);
}

TEST(setting_up_after_the_first_kernel_is_still_start_up) {
    Recorder recorder = new_recorder();
    add_launch(&recorder, 0, MICROSECOND);
    add_call(&recorder, "cudaMallocHost", 2 * SECOND);
    for (uint32_t stream = 0; stream < 8; stream++)
        add_launch(&recorder, stream, MILLISECOND);
    const Diagnosis *diagnosis = diagnosis_of(&recorder.capture);
    assert_near(diagnosis->steady.from, 2e6, 0);
    assert_near(interval_length(diagnosis->steady), 1032, 1e-6);
    assert_near(diagnosis->activity.busy, 1028, 1e-3);
    assert_near(diagnosis->activity.levels[8].time, 972, 1e-6);
    assert_int_equal(diagnosis->finding_count, 0);
}

TEST(any_trace_accounts_for_its_time_and_loses_no_more_than_it_has) {
    static const char *const others[] = {"cudaStreamSynchronize", "cudaMalloc", "cudaStreamQuery",
                                         "cuModuleLoad"};
    for (int i = 0; i < 300; i++) {
        Recorder recorder = new_recorder();
        for (int left = 1 + random_below(40); left > 0; left--) {
            add_launch(&recorder, random_below(4), 1 + random_below(500000));
            recorder.now += random_below(3) ? 0 : random_below(400000);
            if (random_below(3) == 0)
                add_call(&recorder, others[random_below(COUNT_OF(others))],
                         recorder.now + random_below(400000));
        }
        const Diagnosis *diagnosis = diagnosis_of(&recorder.capture);
        double wall = interval_length(diagnosis->steady);
        double levels = 0;
        double lost = 0;
        for (int level = 0; level < diagnosis->activity.level_count; level++)
            levels += diagnosis->activity.levels[level].time;
        for (int found = 0; found < diagnosis->finding_count; found++)
            lost += diagnosis->findings[found].cost;
        assert_near(levels, wall, 1e-3);
        assert_near(diagnosis->activity.busy + diagnosis->activity.levels[0].time, wall, 1e-3);
        assert_true(wall > 0 && lost <= wall + 1e-3);
    }
}

TEST(a_cut_off_file_keeps_its_whole_records_and_dropped_ones_are_counted) {
    Error error;
    size_t size = 0;
    char *bytes = file_read("tests/fixtures/traces/none.records", MIB, &size, &error);
    char folder[] = "/tmp/streamlab-test-XXXXXX";
    assert_ok(bytes && mkdtemp(folder), error);
    Output output;
    assert_ok(output_open(&output, path_in(folder, "a" RECORDS_SUFFIX), &error), error);
    fwrite(&(Record){.amount = 7, .kind = RECORD_DROPPED}, sizeof(Record), 1, output.file);
    fwrite(bytes, 1, size - 1, output.file);
    Recording capture = {0};
    assert_ok(output_close(&output, &error) && recording_read(&capture, folder, &error), error);
    assert_true(capture.dropped == 7 && capture.unfinished == 1 && capture.work.count == 41);
    assert_true(unlink(output.path.text) == 0 && rmdir(folder) == 0);
    recording_free(&capture);
    free(bytes);
}
