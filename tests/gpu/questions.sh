# shellcheck shell=bash
# The other kinds and traces, on a real GPU.
LAB=$ROOT/build/streamlab
PROGRAMS=$ROOT/tests/programs

traced() {
    need_gpu
    rm -rf r
    exits 0 "$LAB" trace --out r --no-graphs --full -- "$@"
}

test_a_launch_waits_only_when_launches_block() {
    measure kind=blocking launch_blocking=0,1
    equal "$(column r behaviour)" "at-once waits"
}

test_the_first_launch_is_the_slow_one() {
    measure kind=latency min_rounds=1 max_time=0
    holds "$(column r context_us) > $(column r first_launch_us) && $(column r first_launch_us) > $(column r trip_us)"
    holds "$(column r to_start_us) < $(column r trip_us) && $(column r queue_depth) > 100"
}

test_every_loop_gives_the_cpus_answer_at_any_size() {
    measure "$ROOT/configs/loop.ini" items=1,1000,1000000 passes=1,12 min_rounds=1 max_time=0
    equal "$(column r wasted_passes | tr ' ' '\n' | sort -u | xargs)" "0.000 8.000 9.000"
}

test_each_plain_program_gets_its_verdict() {
    for name in none launch serial host-block default-stream queues copy-engine lazy-load; do
        traced "$ROOT/build/pitfalls" $name
        need_132_sms
        equal "$(column r limit)" $name
        holds "$(column r replay_error_percent) <= 10"
    done
    for pair in sm-resources:hint grid-limit:hint contention:slowed; do
        traced "$ROOT/build/pitfalls" "${pair%:*}"
        has <(cells r/remarks.csv kind) "${pair#*:}"
    done
    traced "$ROOT/build/pitfalls" host-work
    equal "$(cells r/path.csv cause | head -1)" host
    for pair in loop:async polling:async mapping:reuse downloads:pin; do
        traced "$ROOT/build/pitfalls" "${pair%:*}"
        has <(fixes r) "${pair#*:}"
    done
    traced "$ROOT/build/pitfalls" wait-value
    equal "$(column r limit)" none
}

test_a_trace_follows_waits_to_their_events() {
    traced "$ROOT/build/pitfalls" joined
    equal "$(column r limit)" none
    equal "$(awk -F, 'NR == 1 { while ($++at != "awaits"); } $2 == "device" && $3 == "wait" && $at != "" { print $at }' \
        r/timelines/1.csv | sort -u | wc -l)" 8
}

test_cupti_agrees_with_a_kernels_own_stamps() {
    traced "$ROOT/build/pitfalls" stamps
    equal "$(wc -l <out)" 5
    while read -r stamped recorded; do
        holds "($recorded - $stamped) ^ 2 <= 4 || ($recorded / $stamped - 1) ^ 2 <= 1e-4"
    done < <(paste out <(awk -F, '/time_itself/ { print $5 - $4 }' r/timelines/1.csv))
}

test_child_processes_are_traced() {
    # shellcheck disable=SC2016 # for the inner shell
    traced sh -c '"$0" none & "$0" threads; wait' "$ROOT/build/pitfalls"
    equal "$(grep -c '^[0-9]*,device,kernel' r/timelines/1.csv)" 122
}

test_pytorch_gets_its_verdicts() {
    need_torch
    for pair in small:launch overlap:none; do
        traced python3 "$PROGRAMS/streams.py" "${pair%:*}"
        equal "$(column r limit)" "${pair#*:}"
    done
    traced python3 "$PROGRAMS/streams.py" item
    has err "Read values back less often: would save"
    has err "streams.py:18). The GPU"
    has err "streams.py:18 in item: torch.mm(matrix, matrix).sum().item()"
    # Whether its profiler takes CUPTI over depends on PyTorch's version.
    traced python3 "$PROGRAMS/streams.py" profiled
    "$LAB" explain r --whole --no-graphs --out whole >whole.txt
    [ "$(column whole kernels)" -ge 1200 ] || has err "A profiler in the program, such as torch.profiler, takes them away"
}

test_pytorchs_downloads_are_pinned_unless_they_are_kept() {
    need_torch
    traced python3 "$PROGRAMS/streams.py" drops
    equal "$(finding r fix | head -n 1)" pin
    traced python3 "$PROGRAMS/streams.py" keeps
    [[ $(path r copy "pageable download" seen) == *new-memory ]]
    equal "$(finding r fix | grep -c pin)" 0
}

test_a_trace_follows_the_pointers_in_an_uploaded_table() {
    traced "$ROOT/build/pitfalls" jobs-in-tables
    equal "$(fixes r)" streams
    holds "$(finding r saves_us) > 0.8 * $(column r untraced_us)"
    traced "$ROOT/build/pitfalls" chain-in-tables
    equal "$(fixes r)" ""
}

test_a_trace_sees_lines_ranges_and_buffers() {
    traced "$ROOT/build/pitfalls" jobs
    equal "$(fixes r) $(finding r range) $(finding r caller)" "streams round run_jobs"
    holds "$(finding r line)+0 > 0"
    has <(sed -n "$(finding r line)p" "$PROGRAMS/pitfalls.cu") "demo::work_on<<<1, 32, 0, streams[0]>>>"
    equal "$(column r pass_count)" 5
    has r/phases.csv "pitfalls.cu,"
    traced "$ROOT/build/pitfalls" chain
    equal "$(fixes r)" ""
    strip --strip-debug -o bare "$ROOT/build/pitfalls"
    traced ./bare jobs
    has err "In run_jobs; build with -g to get the line"
}

test_the_byte_of_an_empty_struct_is_not_a_number_that_changes() {
    need_gpu
    cat >k.cu <<'END'
struct Empty {};
__global__ void step(Empty, int) {}
int main(int count, char **) {
    for (int pass = 0; pass < 200; pass++) {
        int number = count > 1 ? pass : 0;
        void *arguments[] = {&pass, &number};
        for (int i = 0; i < 20; i++)
            if (cudaLaunchKernel((void *)step, 1, 1, arguments, 0, 0) != cudaSuccess) return 1;
        if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    }
}
END
    nvcc -g -arch=native k.cu -o k
    traced ./k
    has <(fixes r) graph
    lacks err "passed a number"
    traced ./k counts
    has err "passed a number that differs from the last pass's, as at k.cu:8"
}

test_two_variables_are_proved_apart_and_together() {
    need_gpu
    exits 0 "$LAB" trace --prove --out r --no-graphs -- "$ROOT/build/pitfalls" two-causes
    equal "$(finding r proved_us | wc -w)" 2
    for proved in $(finding r proved_us); do
        holds "($proved - 10000) ^ 2 < 1500 ^ 2"
    done
    holds "($(column r all_variables_proved_us) - 20000) ^ 2 < 1500 ^ 2"
}
