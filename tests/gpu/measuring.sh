# shellcheck shell=bash
# The real program on a real GPU. The cases are shaped for one with 132 SMs: an H100 or H200.
LAB=$ROOT/build/streamlab

test_long_kernels_overlap_and_short_ones_wait_for_the_host() {
    measure streams=16 length=10us,10ms
    equal "$(column r limit)" "launch none"
    read -r short long <<<"$(column r peak)"
    holds "$short < 8 && $long == 16"
    holds "$(column r speedup | cut -d' ' -f2) > 14"
    has r/cures.csv "launch=graph,measured,helps"
}

test_every_case_gets_the_verdict_in_its_comment() {
    measure "$ROOT/tests/fixtures/cases.ini" --no-rerun
    need_132_sms
    equal "$(column r limit)" "$(sed -n 's/^; limit: //p' "$ROOT/tests/fixtures/cases.ini" | xargs)"
}

test_every_pitfall_gets_the_verdict_that_it_is_named_after() {
    measure "$ROOT/configs/pitfalls.ini" --no-rerun
    need_132_sms
    equal "$(column r limit)" "$(column r experiment)"
}

test_resident_kernels_contend_only_when_they_share_sms() {
    measure streams=8 kernel=compute block=256 grid=1,132
    need_132_sms
    equal "$(column r limit), $(column r peak)" "none contention, 8 8"
    has out "streams cannot help"
}

test_a_shape_past_the_devices_limits_is_skipped_with_the_limit() {
    measure streams=2 block=2048,32 shared=1MiB,0
    equal "$(column r status | sed s/unsettled/ok/)" "skipped skipped skipped ok"
    has out "limit of 1024 threads a block"
    has out "shared = 1MiB is over this device's limit"
}

test_a_gate_gives_up_when_the_queue_fills_behind_it() {
    measure launch=gated length=0 connections=1 streams=2,2000 max_time=0 --no-rerun
    equal "$(column r status | sed s/unsettled/ok/)" "ok skipped"
    has out "the launch queue filled behind the gate"
}

test_blocking_launches_are_found_and_cured() {
    CUDA_LAUNCH_BLOCKING=1 measure streams=4
    equal "$(column r limit) $(column r detail)" "host-block blocking-launch"
    has r/cures.csv "launch_blocking=0,measured,helps"
    has out CUDA_LAUNCH_BLOCKING
}

test_a_pageable_download_is_held_against_what_pinned_memory_does() {
    measure streams=1 'steps=kernel d2h cpu(length=400us)' length=1250us bytes=16MiB host_memory=pageable repeat=8 max_time=0
    equal "$(column r limit)" host-block
    has r/cures.csv "host_memory=pinned,measured,helps"
    lacks r/cures.csv order=breadth
}

test_many_small_memsets_are_bound_by_their_launches() {
    measure streams=1 steps=memset bytes=2KiB repeat=1000 max_time=0 --no-rerun
    equal "$(column r limit)" launch
}

test_every_wait_policy_works() {
    measure streams=4 length=5ms wait=spin,yield,block
    equal "$(column r peak)" "4 4 4"
}

test_a_calibrated_profile_predicts_this_gpu() {
    measure streams=1 --no-rerun
    rm -r r
    exits 0 "$LAB" calibrate --out mine.ini
    measure streams=16 length=5ms steps='kernel kernel' --profile mine.ini --no-rerun
    holds "($(column r predicted_us) / $(column r wall_us) - 1) ^ 2 < 0.03 ^ 2"
}

test_memsets_share_the_bandwidth() {
    measure streams=8 'steps=memset, memset kernel' bytes=1GiB --no-rerun
    equal "$(column r limit)" "contention contention"
}

test_an_sm_keeps_its_split_of_shared_memory() {
    measure streams=2 kernel=spin length=10ms \
        'steps=kernel(grid=1/SM)@0 kernel(shared=100KiB)@1, kernel(shared=100KiB)@1 kernel(grid=1/SM)@0' order=breadth
    need_132_sms
    equal "$(column r limit), $(column r detail)" "sm-resources none, shared-memory"
}

test_allocations_past_the_devices_memory_are_skipped() {
    measure streams=32 'steps=malloc kernel' 'bytes=4KiB, 64GiB' length=0 min_rounds=1 max_time=0 --no-rerun
    has out "allocations need 2048 GiB at once"
}
