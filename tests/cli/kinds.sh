# shellcheck shell=bash
# The other four questions, from runs recorded on an H100.
LAB=$ROOT/build/streamlab-fake

# recorded NAME GRAPH: reports a fixture, which must draw that graph with no complaint.
recorded() {
    cp -r "$ROOT/tests/fixtures/$1" r
    exits 0 "$LAB" report r
    has "r/graphs/$2.svg" "measured on NVIDIA H100"
    equal "$(cat err)" ""
}

test_latency_tells_start_up_from_steady_launches() {
    recorded latency latency
    has out "With lazy loading, the context takes 244 ms, and the first launch 363 us more."
    has out "With 4 KiB of arguments, the call takes 4.6 us"
    has out "A stream holds 1022 launches"
}

test_blocking_names_the_calls_that_wait() {
    recorded blocking blocking
    has out "streams: cudaMemcpy-h2d, cudaMemcpy-d2h, cudaMemcpyAsync-h2d (pageable 64MiB), cudaMemcpyAsync-d2h (pageable 4KiB; pageable 64MiB),"
    has out "cudaMallocHost (64MiB). These return at once: cudaLaunchKernel,"
}

test_the_cpu_overlaps_unless_it_waits_first() {
    recorded cpu-overlap overlap
    has out "kernel cpu: they overlap."
    has out "kernel sync cpu: they do not overlap."
    has out "No launch was held back."
}

test_the_pipeline_names_its_best_setting_and_bound() {
    recorded pipeline pipeline
    has out "The best setting is host_memory=pinned order=depth streams=4 chunks=32"
    has out "That is 1.02 times the bound, which the link sets"
}

test_the_loop_names_its_best_form() {
    recorded loop loop
    has out "2.8 us waits for the kernels and 7.3 us moves the bytes"
    has out "The quickest at 1000 passes is control=unrolled every=10"
    has out "Batching beats checking each pass"
    # The batched check at 5 passes, made slower than the plain one.
    set_column r wall_us 7 99
    exits 0 "$LAB" report r --no-graphs
    has out "Batching can lose: at 5 passes, checking every 10 wastes 5"
    set_column r passes 7 1
    set_column r passes 1 1
    exits 0 "$LAB" report r --no-graphs
    has out "Batching can lose: at 1 pass, checking"
}

test_kinds_with_plans_are_predicted_and_the_others_refused_by_name() {
    exits 0 "$LAB" predict "$ROOT/configs/pipeline.ini" --out p
    has out "All of this is predicted. +/- is how far a measurement may differ. Yes, copies overlap compute."
    exits 0 "$LAB" predict "$ROOT/configs/cpu-overlap.ini" --out c
    has c/graphs/overlap.svg "predicted for"
    for kind in latency blocking loop own-kernel; do
        exits 2 "$LAB" predict "$ROOT/configs/$kind.ini"
        has err "the model does not cover kind = $kind"
    done
}

test_a_key_that_the_kind_does_not_take_is_refused() {
    exits 2 "$LAB" check "$ROOT/configs/loop.ini" streams=4
    has err "command line: streams means nothing to kind = loop"
    printf '[global]\nstreams = 2\n[a]\n[b]\nkind = loop\n' >mixed.ini
    exits 0 "$LAB" check mixed.ini --only b
    echo 'chunks = 4' >>mixed.ini
    exits 2 "$LAB" check mixed.ini
    has err "mixed.ini:6: chunks means nothing to kind = loop"
    exits 2 "$LAB" check kind=trace
}

test_an_idle_key_makes_no_extra_points() {
    exits 0 "$LAB" check kind=loop control=sync,batched every=2,4,8
    has out "4 points"
}

test_each_setting_of_another_key_gets_its_own_conclusion() {
    exits 0 "$LAB" predict kind=cpu-overlap steps='kernel d2h cpu' host_memory=pinned,pageable --no-graphs
    has out "No launch was held back. For host_memory=pageable:"
    has out "kernel d2h cpu: they do not overlap."
    exits 2 "$LAB" predict kind=pipeline bytes=16B
    has err "each chunk needs 16 bytes or more"
    exits 0 "$LAB" predict kind=pipeline streams=1,2 --out r
    has r/graphs/pipeline.svg ">chunks=32<"
    exits 0 "$LAB" report r --point 1 --no-graphs
    lacks out "The best setting"
}

test_an_own_kernel_says_how_many_streams_are_worth_using() {
    recorded own-kernel speedup
    has out "It uses 32 registers a thread"
    has out "128 streams are worth using"
    has out "The output is the same on many streams as on one"
    sed -i 's/,same\(,\|$\)/,\1/' r/summary.csv
    exits 0 "$LAB" report r --no-graphs
    has out "Its output is not checked."
}

test_two_kernels_say_what_each_loses_and_what_cures_it() {
    recorded side-by-side timeline
    has out "it waits 535 us to start and runs for 410 us, so it loses 592 us (167%)"
    has out "priority=high@1: 979 us -> 831 us"
    lacks out "streamlab export"
}

test_the_manual_shows_the_recorded_conclusions() {
    cat "$ROOT"/docs/{experiments,own-code}.md >manual
    for name in latency blocking cpu-overlap pipeline loop own-kernel side-by-side; do
        exits 0 "$LAB" report "$ROOT/tests/fixtures/$name" --no-graphs
        has manual "$(awk '/^Results:/ { exit } blanks >= 2; /^$/ { blanks++ }' out | tr -s '\n ' ' ')"
    done
}
