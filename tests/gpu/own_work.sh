# shellcheck shell=bash
# The user's work in a pipeline, as host code, in the other kinds, and exported.
LAB=$ROOT/build/streamlab
CHUNKS=(kind=pipeline "file=$ROOT/tests/programs/chunks.cu" max_time=0 min_rounds=2)
HOST_CODE=("file=$ROOT/tests/programs/host_code.cu" function=project::step max_time=0 min_rounds=2 --host-code)
SPINS=(file=spins.cu max_time=0)

# Its kernel lasts about 100 us.
write_spins() {
    echo '__global__ void spins() { for (long long start = clock64(); clock64() - start < 190000;) {} }' >spins.cu
}

# exported ARGUMENT...: builds that point by the command in its own comment, runs it, and prints its time.
exported() {
    "$LAB" export "$@" >point.cu
    bash -c "$(sed -n 's|^// Build and run: *||p' point.cu)" | sed -n 's/^wall_us //p'
}

test_each_chunk_gets_its_own_items_however_they_divide() {
    measure "${CHUNKS[@]}" function=place items=100003 block=96 chunks=1,7,64 streams=1,3 host_memory=pinned,pageable \
        'arguments=in int[count] index, out short[3*count], unsigned long long[1], long long offset, int count'
    equal "$(echo r/timelines/* | wc -w)" 12
    has out "The output is the same in chunks as in one piece"
    rm -r r
    measure "${CHUNKS[@]}" function=invert items=1001 block=32x8 'grid=4 x count/block' chunks=5 streams=2 \
        'arguments=inout unsigned char[100*count] random, int count'
    has out "The output is the same in chunks as in one piece"
}

test_a_kernel_that_needs_its_neighbours_is_caught() {
    measure "${CHUNKS[@]}" function=smooth items=1000000 chunks=2,8 streams=4 \
        'arguments=in float[count] random, out float[count], long long offset, long long items, int count'
    has out "DIFFERS from that in one piece, at 2 points"
    lacks out "streamlab export"
}

test_the_advised_pipeline_is_near_its_bound_and_its_export_agrees() {
    measure "$ROOT/configs/own-pipeline.ini" chunks=1,16 streams=3
    read -r whole cut <<<"$(cells r/summary.csv wall_us | xargs)"
    holds "$cut < 0.85 * $whole && $cut < 1.25 * $(cells r/summary.csv bound_us | tail -n 1)"
    eval "set -- $(sed -n 's/^ *streamlab export //p' out)"
    near "$(exported "$@")" "$cut" "0.1 * $cut"
}

test_a_host_function_is_timed_from_its_first_kernel_to_its_last() {
    measure "${HOST_CODE[@]}" 'arguments=int[1] 7, int 0' streams=4 launch=streams,serial,graph,gated,threads --no-rerun
    for alone in $(column r kernel_us); do near "$alone" 203 6; done
    equal "$(column r peak)" "4 1 4 4 4"
    has out "The output is the same on many streams as on one"
}

test_a_host_function_that_waits_gets_that_verdict_and_no_graph() {
    measure "${HOST_CODE[@]}" 'arguments=int[1] 7, int 1 or 2' streams=4 launch=streams,graph
    equal "$(column r status | sed 's/unsettled/ok/g')" "ok skipped ok skipped"
    equal "$(column r limit | cut -d' ' -f1) $(column r detail | cut -d' ' -f1)" "host-block sync"
    has out "waits for the GPU, and held the host"
    has out "project::step waits for the GPU, so it cannot be captured in a graph"
    has out "project::step cannot be captured in a graph: operation"
}

test_a_host_function_that_crashes_or_hangs_costs_its_point() {
    need_gpu
    exits 1 "$LAB" run "${HOST_CODE[@]}" 'arguments=int[1] 7, int 3 or 4 or 5 or 0' streams=2 timeout=3s --out r --no-graphs --no-rerun
    has out "launches no kernel in the stream that it is given"
    has out "the GPU process died: Aborted"
    has out "the GPU gave no answer"
    equal "$(echo r/timelines/*)" r/timelines/4.csv
}

test_the_order_is_the_cure_for_a_kernel_beside_cublas() {
    measure "$ROOT/configs/cublas.ini" --host-code
    need_132_sms
    holds "$(column r wall_us) > 1.2 * $(column r serial_us)"
    has out "Launch the smaller kernel first"
}

test_an_own_kernel_starts_cold_and_works_beside_the_cpu() {
    write_spins
    measure "${SPINS[@]}" start=cold,warm streams=1 min_rounds=2 --no-rerun
    read -r cold warm <<<"$(column r wall_us)"
    holds "$cold > $warm + 20"
    rm -r r
    measure "${SPINS[@]}" kind=cpu-overlap cpu_time=150us min_rounds=3
    read -r together in_turn <<<"$(column r wall_us)"
    near "$in_turn - $together" "$(column r kernel_us | cut -d' ' -f1)" 30
}

test_an_own_kernels_latency_holds_its_work() {
    write_spins
    measure "${SPINS[@]}" kind=latency min_rounds=1
    near "$(column r wall_us)" 115 25
    has out "the round trip, which includes the work"
}

test_each_loop_exports_a_program_that_gets_the_hosts_answer() {
    need_gpu
    for control in sync batched mapped while unrolled persistent; do
        mkdir $control
        (cd $control && exported kind=loop control=$control passes=25 >us) &
    done
    wait
    equal "$(cat ./*/us | wc -l)" 6
}
