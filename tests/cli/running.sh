# shellcheck shell=bash
# A run's life, on a fake GPU: what it saves, and what it keeps when things go wrong.
LAB=$ROOT/build/streamlab-fake

test_a_run_saves_every_point_in_order() {
    exits 0 env CUDA_CACHE_DISABLE=1 "$LAB" run streams=1,2,4 length=1ms --out r --no-graphs
    equal "$(column r streams)" "1 2 4"
    equal "$(column r peak)" "1 2 4"
    equal "$(column r wall_us)" "1014.000 1022.000 1038.000"
    equal "$(column r serial_us)" "1014.000 2014.000 4014.000"
    equal "$(column r speedup)" "1.000 1.971 3.867"
    equal "$(cd r && echo * timelines/*)" "cures.csv meta.json report.html samples.csv summary.csv timelines timelines/1.csv timelines/2.csv timelines/3.csv"
    equal "$(jq -r '.format, .environment.CUDA_CACHE_DISABLE' r/meta.json | xargs)" "1 1"
    states out "$((1022 - 1014)).0 us" stream
}

test_a_run_never_overwrites_another() {
    for _ in 1 2 3 4; do "$LAB" run streams=1 --no-graphs >/dev/null & done
    wait
    equal "$(find results -name summary.csv | wc -l)" 4
    exits 2 "$LAB" run streams=1 --out results/latest
    has err overwrite
}

test_a_crash_a_hang_or_a_wrong_answer_costs_one_point() {
    for fault in "crash died" "hang no answer" "wrong wrong result"; do
        exits 1 env FAKE_GPU="${fault%% *}:2" "$LAB" run streams=1..3 timeout=1s --out "$fault" --no-graphs
        equal "$(column "$fault" status)" "ok failed ok"
        has out "${fault#* }"
    done
}

test_a_shape_that_the_device_refuses_does_not_stop_the_sweep() {
    exits 0 "$LAB" run streams=2 block=2048,32 --out r --no-graphs
    equal "$(column r status)" "skipped ok"
}

test_an_interrupt_or_a_kill_keeps_the_finished_points() {
    printf '[first]\nstreams = 1, 2\n[stuck]\nstreams = 3\nconnections = 4\n' >two.ini
    for signal in INT TERM KILL; do
        FAKE_GPU=hang:3 "$LAB" run two.ini --out $signal >/dev/null 2>&1 &
        until [ "$(column $signal status 2>/dev/null)" = "ok ok" ]; do
            kill -0 $!
            sleep 0.05
        done
        kill -$signal $!
        wait $! && fail "it ended as if it were done"
        exits 0 "$LAB" report $signal --no-graphs
        states err "2 3" stopped
    done
}

test_start_up_keys_are_swept_in_fresh_processes() {
    exits 0 "$LAB" run streams=2 connections=1,8,32 --out r --no-graphs
    equal "$(column r status)" "ok ok ok"
}

cure() {
    cells results/latest/cures.csv "$1"
}

test_a_finding_is_rerun_with_its_cure_unless_that_is_turned_off() {
    exits 0 "$LAB" run streams=8 launch=serial --no-graphs
    equal "$(cure change) $(cure effect) $(cure before_us) $(cure after_us)" "launch=streams helps 8014.000 1070.000"
    states out "8.01 ms 1.07 ms 7.5" launch=streams
    exits 0 "$LAB" run streams=8 launch=serial --no-graphs --no-rerun
    equal "$(cure change) $(cure effect) $(cure after_us)" "launch=streams not-tried "
    has out launch=streams "not tried"
    exits 0 "$LAB" run streams=8 length=10us --no-graphs
    equal "$(paste <(cure change) <(cure source) <(cure effect) | grep threads | xargs)" \
        "launch=threads measured no-help" # the fake's threads take turns
    has out launch=threads "not help"
}

test_doubtful_numbers_are_marked() {
    exits 0 env FAKE_GPU=noisy "$LAB" run streams=2 max_time=0 --out r --no-graphs --no-rerun
    equal "$(column r status)" unsettled
    equal "$(grep -c '\*' out)" 2 # the row's mark, and its footnote
    exits 0 env FAKE_GPU=throttled "$LAB" run streams=2 --no-graphs
    states err 20% throttled
    exits 0 env CUDA_LAUNCH_BLOCKING=1 "$LAB" run streams=2 --no-graphs
    has err warning CUDA_LAUNCH_BLOCKING
    lacks err "point"
    exits 0 "$LAB" run streams=2 launch_blocking=0,1 --no-graphs
    states err "1 2" CUDA_LAUNCH_BLOCKING
    exits 0 "$LAB" run streams=2 length=100ns --no-graphs
    has err timer 100ns
}

test_a_length_is_not_predicted_past_the_cap_on_kernels() {
    exits 0 "$LAB" run streams=16 length=10us --no-graphs --no-rerun
    has out "(predicted)"
    exits 0 "$LAB" run streams=256 length=10us --no-graphs --no-rerun
    lacks out "(predicted)"
}

test_many_streams_do_not_slow_the_points_that_have_few() {
    printf '[a]\nstreams = 200, 1\n[b]\nstreams = 1\n' >mixed.ini
    exits 0 "$LAB" run mixed.ini --out r --no-graphs --no-rerun
    equal "$(column r wall_us | cut -d' ' -f2-)" "1014.000 1014.000"
}

test_a_full_disk_is_an_error_that_keeps_the_finished_points() {
    # shellcheck disable=SC2016 # for the inner shell
    exits 1 bash -c 'ulimit -f 8; exec "$0" predict streams=1..4 "length=1us..100us by 1us" --out r' "$LAB"
    has err r/summary.csv "File too large" "in r"
    exits 0 "$LAB" report r --no-graphs
    states err "$(column r status | wc -w) $((4 * 100))" stopped
    holds "$(column r status | wc -w) > 10"
}

test_an_unwritable_folder_is_refused_before_any_work() {
    touch file
    exits 2 "$LAB" run --out file/r
    has err "file/r: Not a directory"
    "$LAB" run streams=1 --out /proc/streamlab/r 2>err && fail "it ran"
    has err "/proc"
}

test_a_long_sweep_announces_its_time() {
    exits 0 "$LAB" check streams=1..64 length=1s
    has out "min (predicted)"
    exits 0 "$LAB" run streams=16 length=2s --out r --no-graphs
    has err sweep "(predicted)"
    exits 2 timeout 5 "$LAB" check streams=1..999999999
    states err 4096 limit
}

test_an_interval_covers_what_differs_between_processes() {
    exits 0 env FAKE_GPU=moody "$LAB" run streams=1,2 length=0 max_time=0 --out r --no-graphs --no-rerun
    equal "$(column r processes) $(column r status)" "3 3 unsettled unsettled"
    equal "$(column r speedup | cut -d' ' -f1)" 1.000
    read -r low _ < <(column r wall_lo_us)
    read -r high _ < <(column r wall_hi_us)
    near "$high - $low" "2 * 4.303 * 10 / sqrt(3)" 0.1 # their medians are 10 us apart
    equal "$(cells r/samples.csv process | sort -u | xargs)" "0 1 2"
    rm processes
    exits 0 env FAKE_GPU=moody "$LAB" run streams=8 length=0 max_time=0 --no-graphs
    equal "$(wc -c <processes)" 3 # the cures need none of their own
}

test_a_shared_core_is_left_out_and_told_of_once() {
    exits 0 env FAKE_GPU=shared-core "$LAB" run streams=1,16 'length=0, 10ms' max_time=5s --out r --no-graphs --no-rerun
    equal "$(column r wall_us | cut -d' ' -f1-2), $(column r busy_wall_us | cut -d' ' -f1-2)" "30.000 210.000, 35.000 260.000"
    equal "$(column r status), $(column r speedup | cut -d' ' -f1,3)" "ok ok ok ok, 1.000 1.000"
    equal "$(column r rounds | cut -d' ' -f3-4)" "8 8"
    equal "$(($(wc -l <r/samples.csv) - 1))" "$(($(column r samples | tr ' ' +)))"
    holds "$(column r busy_host_percent | cut -d' ' -f2) > 40"
    equal "$(sentences out | grep -c ' core')" 1
    states out 26% " core" # 50 us on the 196 us of calls
    states r/report.html 26% " core"
}

test_a_host_with_no_quiet_group_loses_nothing() {
    for mood in quiet vague-probe crowded-core; do
        exits 0 env FAKE_GPU=$mood "$LAB" run streams=1..16 length=0 max_time=5s --out $mood --no-graphs --no-rerun
        holds "$(column $mood rounds | tr ' ' +) <= 16 * 17"
        equal "$(column $mood busy_host_percent | tr ' ' '\n' | sort -u)" 0.000
        lacks out " core"
    done
}

test_one_stream_is_its_own_baseline_however_noisy() {
    exits 0 env FAKE_GPU=noisy "$LAB" run streams=1 launch=streams,serial,threads watch=none,0 max_time=0 --out r --no-graphs --no-rerun
    equal "$(column r speedup | tr ' ' '\n' | sort -u)" 1.000
    exits 0 env FAKE_GPU=noisy "$LAB" run streams=4 stream_kind=default max_time=0 --out default --no-graphs --no-rerun
    equal "$(column default speedup)" 1.000
}

test_a_cure_that_cannot_apply_is_not_tried() {
    exits 0 "$LAB" predict streams=1 launch_blocking=1 repeat=50 length=10us --out r --no-graphs
    equal "$(cells r/cures.csv change | xargs)" "launch_blocking=0 launch=graph result=mapped"
    exits 0 "$LAB" predict streams=1 steps=memset bytes=2KiB repeat=1000 --out memsets --no-graphs
    equal "$(cells memsets/cures.csv change | xargs)" "launch=graph"
}

test_a_count_of_one_takes_the_singular() {
    exits 1 env FAKE_GPU=wrong:2 "$LAB" run streams=2 --no-graphs
    has err "1 of 1 point failed"
    exits 2 "$LAB" check streams=2 sms=1@1
    has err " 1 SM "
    sed 's/^\(copy_engines\|resident_kernels\) = .*/\1 = 1/' "$ROOT/configs/devices/h100.ini" >one.ini
    exits 0 "$LAB" predict streams=2 --profile one.ini --out r --no-rerun
    has out "at most 1 kernel "
    has r/report.html " 1 copy engine<"
    exits 0 "$LAB" compare r r --no-graphs
    has out "A's 1 point,"
}
