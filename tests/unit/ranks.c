// Several ranks as one job, on made-up recordings whose true answers are known.
#include "host_script.h"
#include "random_program.h"
#include "recording/communication.h"
#include "recording/merge.h"
#include "recording/python/blocks.h"
#include "report/recording/recording.h"

enum { STEPS = 12, RANKS = 4, ALL = (1 << RANKS) - 1 };
#define ALL_REDUCE "ncclDevKernel_AllReduce_Sum_f32_RING_LL"

// The ranks are played together, on one clock.
typedef struct {
    Script ranks[RANKS];
    int64_t ready[RANKS]; // when each one's stream is free
    bool names_groups;
    bool clocks_agree;
} MadeUpJob;

static MadeUpJob new_job(bool names_groups) {
    MadeUpJob job = {.names_groups = names_groups};
    for (int rank = 0; rank < RANKS; rank++) {
        job.ranks[rank] = pytorch_script();
        recording_add(&job.ranks[rank].recording,
                      (Record){.amount = rank, .id = RANKS, .kind = RECORD_RANK});
    }
    return job;
}

static void compute(MadeUpJob *job, int rank, int64_t length) {
    job->ready[rank] = add_work(&job->ranks[rank], RECORD_KERNEL, 0, job->ready[rank], length);
}

// `group` has a bit for each of its ranks. With `is_send`, the lower of two sends to the higher.
static void communicate(MadeUpJob *job, unsigned group, int64_t length, int64_t bytes,
                        bool is_send) {
    Record *kernels[RANKS];
    int64_t last = 0;
    int lowest = __builtin_ctz(group);
    for (int rank = 0; rank < RANKS; rank++) {
        Script *script = &job->ranks[rank];
        if (!(group >> rank & 1))
            continue;
        int peer = rank == lowest ? 1 + __builtin_ctz(group & (group - 1)) : -1 - lowest;
        if (job->names_groups)
            recording_add(&script->recording, (Record){.amount = bytes,
                                                       .correlation = script->correlation + 1,
                                                       .id = is_send ? ALL : group,
                                                       .shared = is_send ? (uint32_t)peer : 0,
                                                       .kind = RECORD_COLLECTIVE});
        compute(job, rank, 0);
        kernels[rank] = last_work(script);
        kernels[rank]->amount = 16;
        kernels[rank]->name = (uint32_t)names_add(&script->recording.names,
                                                  is_send ? "ncclDevKernel_SendRecv" : ALL_REDUCE);
        last = MAX(last, job->ready[rank]);
    }
    for (int rank = 0; rank < RANKS; rank++)
        if (group >> rank & 1)
            job->ready[rank] = kernels[rank]->end = last + length;
}

static void load_and_compute(MadeUpJob *job, int rank, int64_t loading) {
    add_range(&job->ranks[rank], "load", loading);
    compute(job, rank, 4 * MILLISECOND);
}

static void end_step(MadeUpJob *job) {
    for (int rank = 0; rank < RANKS; rank++)
        add_sync(&job->ranks[rank], 0, job->ready[rank]);
}

static void move_clock(Recording *recording, int64_t later) {
    Records lists[] = {recording->calls, recording->work, recording->ranges};
    for (int list = 0; list < COUNT_OF(lists); list++)
        for (Record *record = lists[list].at; record < lists[list].at + lists[list].count; record++)
            if (record->start > 0) {
                record->start += later;
                record->end += later;
            }
}

// Each rank gets a clock of its own. `given` has a bit for each whose recording is there.
static const Explanation *explain_job(MadeUpJob *job, unsigned given) {
    Script all = {0};
    Error error;
    for (int rank = RANKS - 1; rank >= 0; rank--) {
        Recording *own = &job->ranks[rank].recording;
        move_clock(own, job->clocks_agree ? 0 : random_below(90) * MILLISECOND);
        if (given >> rank & 1)
            assert_ok(recording_append(&all.recording, own, "", &error), error);
        else
            recording_free(own);
    }
    return explanation_of(&all);
}

// A step takes 1 ms to load, 4 ms to compute and 1 ms to reduce. The slow rank loads for 6 ms more.
static MadeUpJob data_parallel(int slow, bool takes_turns) {
    MadeUpJob job = new_job(false);
    for (int step = 0; step < STEPS; step++) {
        for (int rank = 0; rank < RANKS; rank++)
            load_and_compute(&job, rank,
                             (rank == (takes_turns ? step % RANKS : slow) ? 7 : 1) * MILLISECOND);
        communicate(&job, ALL, MILLISECOND, 0, false);
        end_step(&job);
    }
    return job;
}

static double a_step(const Explanation *explanation, double time) {
    return time / explanation->gpus->pass_count;
}

TEST(the_path_crosses_to_the_rank_that_comes_last_whatever_the_clocks_say) {
    for (int slow = 0; slow < RANKS; slow++) {
        MadeUpJob job = data_parallel(slow, false);
        const Explanation *explanation = explain_job(&job, ALL);
        const PathRow *row = explanation->account.at;
        assert_string_equal(row->name, "load");
        assert_int_equal(row->rank, slow);
        assert_near(a_step(explanation, row->at_most), 6000, 600);
        assert_int_equal(row[1].rank, NONE);
        const RankRow *late = slowest_rank(&explanation->ranks);
        const RankRow *other = &explanation->ranks.at[(slow + 1) % RANKS];
        assert_int_equal(late->rank, slow);
        assert_near(a_step(explanation, late->if_usual), 6000, 600);
        assert_near(a_step(explanation, other->waiting), 6000, 600);
        assert_near(a_step(explanation, other->moving), 1000, 20);
        assert_near(explanation->gpus->replay_error, 0, 0.5);
    }
}

TEST(a_slow_rank_that_never_comes_last_is_not_said_to_hold_the_others_up) {
    static const int loading[RANKS] = {1, 6, 1, 7};
    MadeUpJob job = new_job(false);
    for (int step = 0; step < STEPS; step++) {
        for (int rank = 0; rank < RANKS; rank++)
            load_and_compute(&job, rank, loading[rank] * MILLISECOND);
        communicate(&job, ALL, MILLISECOND, 0, false);
        end_step(&job);
    }
    Explanation *explanation = (Explanation *)explain_job(&job, ALL);
    assert_int_equal(explanation->ranks.at[1].last_count, 0);
    Document document = {0};
    tell_lateness(&document, explanation);
    assert_true(
        starts_with(document.blocks->text,
                    "Rank 3 holds the others up. Rank 1 is slow too, but never comes last."));
    document_free(&document);
}

TEST(ranks_that_take_turns_at_being_late_share_the_blame) {
    MadeUpJob job = data_parallel(NONE, true);
    const Explanation *explanation = explain_job(&job, ALL);
    assert_string_equal(explanation->account.at->name, "load");
    assert_int_equal(explanation->account.at->rank, NONE);
    assert_near(a_step(explanation, explanation->account.at->at_most), 7000, 700);
    const RankRow *slowest = slowest_rank(&explanation->ranks);
    assert_true(isnan(slowest->if_usual));
    assert_near(a_step(explanation, explanation->gpus->untraced - slowest->alone), 4500, 600);
}

// The ranks with a bit in `slow` load for 6 ms more. Pairs reduce, and then the pairs'
// counterparts.
static MadeUpJob in_two_ways(unsigned slow, bool names_groups) {
    MadeUpJob job = new_job(names_groups);
    for (int step = 0; step < STEPS; step++) {
        for (int rank = 0; rank < RANKS; rank++)
            add_range(&job.ranks[rank], "load", (slow >> rank & 1 ? 7 : 1) * MILLISECOND);
        for (int layer = 0; layer < 8; layer++) {
            for (int rank = 0; rank < RANKS; rank++)
                compute(&job, rank, MILLISECOND + random_below(30) * MICROSECOND);
            communicate(&job, 3, 200 * MICROSECOND, MIB, false);
            communicate(&job, 12, 200 * MICROSECOND, MIB, false);
        }
        communicate(&job, 5, MILLISECOND, MIB, false);
        communicate(&job, 10, MILLISECOND, MIB, false);
        end_step(&job);
    }
    return job;
}

TEST(the_slow_ranks_are_named_and_not_those_that_inherit_their_delay) {
    for (int names_groups = 0; names_groups < 2; names_groups++)
        for (unsigned slow = 0; slow < ALL; slow++) {
            MadeUpJob job = in_two_ways(slow, names_groups);
            job.clocks_agree = !names_groups;
            const Explanation *explanation = explain_job(&job, ALL);
            assert_int_equal(explanation->ranks.count, RANKS);
            for (const RankRow *row = explanation->ranks.at; row < explanation->ranks.at + RANKS;
                 row++)
                if (slow >> row->rank & 1) {
                    assert_near(a_step(explanation, row->if_usual), 6000, 600);
                    assert_string_equal(row->name, "load");
                } else {
                    assert_true(isnan(row->if_usual));
                }
        }
}

TEST(ranks_that_differ_only_by_chance_have_no_slow_one) {
    int blamed = 0;
    for (int run = 0; run < 20; run++) {
        MadeUpJob job = new_job(false);
        for (int step = 0; step < STEPS; step++) {
            for (int rank = 0; rank < RANKS; rank++)
                load_and_compute(&job, rank, (1000 + random_below(4000)) * MICROSECOND);
            communicate(&job, ALL, MILLISECOND, 0, false);
            end_step(&job);
        }
        blamed += !isnan(slowest_rank(&explain_job(&job, ALL)->ranks)->if_usual);
    }
    assert_int_equal(blamed, 0);
}

static void stop_recording(Recording *recording, int64_t time) {
    Records *lists[] = {&recording->calls, &recording->work, &recording->ranges};
    for (int list = 0; list < COUNT_OF(lists); list++)
        for (int i = 0; i < lists[list]->count; i++)
            if (lists[list]->at[i].start > time)
                lists[list]->count = i;
}

TEST(only_the_passes_that_every_rank_recorded_are_explained) {
    MadeUpJob job = data_parallel(2, false);
    Recording *early = &job.ranks[0].recording;
    stop_recording(early, early->calls.at[early->calls.count * 3 / 4 - 1].end);
    const Explanation *explanation = explain_job(&job, ALL);
    assert_in_range(explanation->gpus->pass_count, STEPS / 2, STEPS * 3 / 4);
    assert_near(a_step(explanation, slowest_rank(&explanation->ranks)->if_usual), 6000, 800);
    assert_has(explanation->note.text, "end at different passes");
}

TEST(a_wait_for_a_missing_rank_counts_as_communication_and_is_told_of) {
    MadeUpJob job = data_parallel(3, false);
    const Explanation *explanation = explain_job(&job, ALL >> 1);
    assert_int_equal(explanation->ranks.count, 3);
    assert_near(a_step(explanation, explanation->ranks.at->moving), 7000, 100);
    assert_has(explanation->note.text, "1 of the job's 4 ranks is missing");
}

TEST(a_rank_from_another_run_is_left_out) {
    MadeUpJob job = data_parallel(2, false);
    MadeUpJob other = data_parallel(NONE, false);
    recording_free(&job.ranks[0].recording);
    job.ranks[0] = other.ranks[0];
    for (int rank = 1; rank < RANKS; rank++)
        recording_free(&other.ranks[rank].recording);
    const Explanation *explanation = explain_job(&job, ALL);
    assert_has(explanation->note.text, "rank 0 is left out");
    assert_int_equal(explanation->ranks.count, 3);
    assert_int_equal(slowest_rank(&explanation->ranks)->rank, 2);
}

// Each pair reduces by itself, at its own pace, before all four do.
TEST(a_collective_waits_only_for_its_own_group_even_where_that_is_not_named) {
    for (int names_groups = 0; names_groups < 2; names_groups++) {
        MadeUpJob job = new_job(names_groups);
        for (int step = 0; step < STEPS; step++) {
            for (int rank = 0; rank < RANKS; rank++)
                load_and_compute(&job, rank,
                                 (rank == 3 ? 7 : 1) * MILLISECOND +
                                     random_below(100) * MICROSECOND);
            communicate(&job, 3, 200 * MICROSECOND, MIB, false);
            communicate(&job, 12, 200 * MICROSECOND, MIB, false);
            communicate(&job, ALL, MILLISECOND, MIB, false);
            end_step(&job);
        }
        const Explanation *explanation = explain_job(&job, ALL);
        assert_int_equal(explanation->ranks.count, RANKS);
        for (int rank = 0; rank < RANKS; rank++)
            assert_near(a_step(explanation, explanation->ranks.at[rank].moving), 1200, 30);
        assert_near(a_step(explanation, slowest_rank(&explanation->ranks)->if_usual), 6000, 600);
    }
}

TEST(a_pipeline_is_held_up_by_its_slowest_stage) {
    MadeUpJob job = new_job(true);
    for (int step = 0; step < 4 * STEPS; step++)
        for (int rank = 0; rank < RANKS; rank++) {
            compute(&job, rank, (rank == 2 ? 5 : 2) * MILLISECOND);
            if (rank + 1 < RANKS)
                communicate(&job, 3U << rank, 100 * MICROSECOND, MIB, true);
            add_sync(&job.ranks[rank], 0, job.ready[rank]);
        }
    const Explanation *explanation = explain_job(&job, ALL);
    assert_int_equal(explanation->ranks.count, RANKS);
    assert_int_equal(explanation->account.at->cause, CAUSE_KERNEL);
    assert_int_equal(explanation->account.at->rank, 2);
    assert_near(explanation->account.at->at_most / explanation->gpus->untraced, 3 / 5.2, 0.06);
}

// Rank 1 asks for the device's properties in each step, and the others load for `others` ms.
static const Finding *reuse_beside(int64_t others) {
    MadeUpJob job = new_job(false);
    for (int step = 0; step < STEPS; step++) {
        Script *slow = &job.ranks[1];
        add_call(slow, "cudaGetDeviceProperties", slow->now + 5 * MILLISECOND);
        for (int rank = 0; rank < RANKS; rank++)
            load_and_compute(&job, rank, rank == 1 ? MILLISECOND : others);
        communicate(&job, ALL, 100 * MICROSECOND, 0, false);
        end_step(&job);
    }
    return finding_of(explain_job(&job, ALL), "reuse");
}

TEST(a_fix_is_priced_for_the_job_and_names_the_ranks_that_need_it) {
    const Finding *finding = reuse_beside(4 * MILLISECOND);
    assert_non_null(finding);
    assert_near(finding->saves / STEPS, 2000, 250);
    assert_string_equal(finding->ranks, "rank 1");
    finding = reuse_beside(5900 * MICROSECOND);
    assert_true(!finding || finding->saves / STEPS < 150);
}

static const Explanation *of_reducing(int count, int64_t bytes, int64_t length, unsigned given) {
    MadeUpJob job = new_job(true);
    for (int step = 0; step < STEPS; step++) {
        for (int rank = 0; rank < RANKS; rank++)
            compute(&job, rank, 4 * MILLISECOND);
        for (int i = 0; i < count; i++)
            communicate(&job, ALL, length, bytes, false);
        end_step(&job);
    }
    return explain_job(&job, given);
}

TEST(small_collectives_are_bucketed_and_a_large_one_is_not) {
    const Explanation *explanation = of_reducing(20, KIB, 100 * MICROSECOND, ALL);
    assert_near(a_step(explanation, saving_of(explanation, "bucket")), 1900, 50);
    assert_string_equal(explanation->findings->ranks, "every rank");
    explanation = of_reducing(1, 256 * MIB, 2 * MILLISECOND, ALL);
    assert_null(finding_of(explanation, "bucket"));
}

TEST(one_ranks_collectives_are_not_priced_as_they_hold_its_waits) {
    const Explanation *explanation = of_reducing(20, KIB, 100 * MICROSECOND, 1);
    assert_null(finding_of(explanation, "bucket"));
    assert_has(explanation->note.text, "only rank 0 of 4");
}

TEST(each_librarys_kernels_are_known_as_communication) {
    assert_true(names_communication("void dpsk::ep::internode::cached_notify<false>"));
    assert_true(names_communication("deep_ep::internode_ll::dispatch<true>"));
    assert_true(names_communication("void vllm::cross_device_reduce_1stage<half, 8>"));
    assert_false(names_communication("deep_ep::internode::get_dispatch_layout<256>"));
    assert_false(names_communication("at::native::reduce_kernel<512>"));
    assert_true(names_communication("ncclAllReduceRingLLKernel_sum_f32"));
    assert_true(
        names_communication("void (anonymous namespace)::two_shot_all_reduce_kernel<float, 16>"));
    assert_true(names_communication("void tensorrt_llm::kernels::oneShotAllReduceKernel<half>"));
    assert_false(names_communication("block_all_reduce_sum"));
    assert_false(names_communication("triton_poi_fused_all_reduce_0"));
    assert_false(names_communication("warpAllReduceKernel"));
}

TEST(ranks_are_listed_in_runs) {
    assert_string_equal(ranks_text((int[]){3}, 1).text, "rank 3");
    assert_string_equal(ranks_text((int[]){0, 1}, 2).text, "ranks 0 and 1");
    assert_string_equal(ranks_text((int[]){0, 1, 2, 5, 7}, 5).text, "ranks 0 to 2, 5 and 7");
}

static void check_range(const char *source, const char *wanted) {
    char *name = range_around(source, (const char *)memrchr(source, '\n', strlen(source)) + 1);
    assert_string_equal(name ? name : "", wanted);
    free(name);
}

TEST(a_line_is_within_the_innermost_record_function_of_its_own_function) {
    check_range("with record_function('a'):\r\n  with record_function(\"b\"):\r\n\r\n# c\r\n    if "
                "x:\r\n      y",
                "b");
    check_range("with record_function('a'):\n  with record_function('b'):\n    x\n  y", "a");
    check_range("with record_function('a'):\n  def f():\n    y", "");
    check_range("with record_function(name):\n  y", "");
    check_range("with lock:  # record_function('a')\n  y", "");
}
