// Verdicts on the model's timelines, where the true cause is known.
#include "experiment/config/build.h"
#include "experiment/predict/predictor.h"
#include "experiment/verdict/verdict.h"
#include "support/testing.h"

typedef struct {
    double wall, needed; // the longest worker's time alone
    Verdict verdict;
} Judged;

static Judged judged(Point point) {
    Profile profile = h100();
    Timeline timeline;
    Error error;
    assert_ok(simulate(&point, &profile, &timeline, &error), error);
    Judged result = {timeline_wall(&timeline), longest_chain_time(&timeline, NONE),
                     judge(&timeline, &profile.device, NONE)};
    timeline_free(&timeline);
    return result;
}

TEST(memsets_share_the_memorys_bandwidth) {
    double one = judged(point_with("streams=1; steps=memset; bytes=1GiB")).needed;
    const char *const sequences[] = {"memset", "memset kernel"};
    for (int i = 0; i < COUNT_OF(sequences); i++) {
        Verdict verdict =
            judged(point_with("streams=8; steps=%s; bytes=1GiB", sequences[i])).verdict;
        assert_int_equal(verdict.limit, LIMIT_CONTENTION);
        assert_near(verdict.lost, 7 * one, 0.02 * one);
        assert_has(verdict.evidence, "bandwidth");
    }
}

TEST(a_kernel_can_lack_room_on_sms_that_are_not_full) {
    const struct {
        const char *steps, *evidence;
        Detail detail;
    } cases[] = {
        {"kernel(grid=132)@0 kernel(shared=100KiB)@1", "set to 32 KiB", DETAIL_SHARED_MEMORY},
        {"kernel(grid=396 block=384)@0 kernel(block=1024)@1", "1024 a block", DETAIL_THREADS},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Verdict verdict =
            judged(point_with("streams=2; kernel=spin; length=10ms; steps=%s", cases[i].steps))
                .verdict;
        assert_int_equal(verdict.limit, LIMIT_SM_RESOURCES);
        assert_int_equal(verdict.detail, cases[i].detail);
        assert_near(verdict.lost, 1e4, 50);
        assert_has(verdict.evidence, cases[i].evidence);
    }
}

TEST(only_a_blocking_stream_chains_its_work_to_the_default_streams) {
    const char *settings = "streams=1; steps=kernel kernel@default; stream_kind=%s";
    assert_near(judged(point_with(settings, "nonblocking")).verdict.ideal, 1000, 1);
    assert_near(judged(point_with(settings, "blocking")).verdict.ideal, 2000, 1);
}

TEST(a_copy_or_memset_in_the_default_stream_is_held_by_the_other_streams) {
    const char *const steps[] = {"memset", "h2d", "hostfn(length=5us)"};
    for (int i = 0; i < COUNT_OF(steps); i++) {
        Verdict verdict =
            judged(point_with("streams=20; steps=%s@default kernel kernel", steps[i])).verdict;
        assert_int_equal(verdict.limit, LIMIT_DEFAULT_STREAM);
        assert_near(verdict.lost, 19 * 2000, 2000);
    }
}

TEST(the_ideal_never_exceeds_the_wall_time_and_unknown_is_rare) {
    int count = 0;
    int unknown = 0;
    while (count < 1200) {
        Point point = random_point(random_below);
        Error error;
        if (!plan_is_possible(&point, &error))
            continue;
        Judged result = judged(point);
        if (result.needed > result.wall)
            FAIL_TEST("an ideal of %g in %g: %s", result.needed, result.wall,
                      point_describe(&point, ~(KeySet)0).text);
        unknown += result.verdict.limit == LIMIT_UNKNOWN;
        count++;
    }
    assert_in_range(unknown, 0, count / 200);
}

TEST(the_ideal_is_what_pinned_memory_allows) {
    const char *keys = "streams=1; steps=kernel d2h; length=1250us; bytes=16MiB; repeat=8";
    Judged pinned = judged(point_with("%s", keys));
    Judged pageable = judged(point_with("%s; host_memory=pageable", keys));
    assert_int_equal(pinned.verdict.limit, LIMIT_NONE);
    assert_int_equal(pageable.verdict.limit, LIMIT_HOST_BLOCK);
    assert_int_equal(pageable.verdict.detail, DETAIL_PAGEABLE);
    assert_near(pageable.verdict.ideal, pinned.verdict.ideal, 1);
    assert_near(pageable.verdict.lost, pageable.wall - pinned.wall, 0.03 * pageable.wall);
}

TEST(a_blocked_launch_names_its_variable) {
    assert_has(judged(point_with("streams=1; launch_blocking=1")).verdict.evidence,
               "CUDA_LAUNCH_BLOCKING=1");
    assert_has(judged(point_with("streams=4; launch_blocking=1")).verdict.evidence,
               "CUDA_LAUNCH_BLOCKING=1");
}
