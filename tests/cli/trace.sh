# shellcheck shell=bash
# streamlab trace, on records that real programs left on an H100.
LAB=$ROOT/build/streamlab-fake
TRACES=$ROOT/tests/fixtures/traces

# replay STATUS SCRIPT [FLAG ...]: the script stands for a program, and `leave NAME` for its CUDA.
replay() {
    local status=$1 script=$2
    shift 2
    rm -rf r
    # shellcheck disable=SC2016 # for the inner shell
    exits "$status" "$LAB" trace --out r "$@" -- \
        sh -c 'leave() { cp "$0/$1.records" "$STREAMLAB_RECORDS"; }; '"$script" "$TRACES"
}

findings() {
    tail -n +2 r/findings.csv | cut -d, -f1 | xargs
}

test_each_pitfall_is_found_and_nothing_else() {
    local name
    for name in launch serial host-block host-work default-stream queues sm-resources grid-limit \
        contention copy-engine lazy-load; do
        replay 0 "leave $name" --no-graphs
        equal "$(findings | cut -d' ' -f1)" "$name"
        [[ $name == host-block || $(findings) != *host-block* ]] || fail "$name: $(findings)"
    done
}

test_a_loop_that_reads_back_is_host_block_with_its_call_and_kernels() {
    replay 0 "leave loop"
    equal "$(findings)" host-block
    has err "Calls: cudaMemcpy Kernels: demo::"
    equal "$(column r source) $(column r speedup)" "traced "
    has r/graphs/timeline.json '"demo::count_down(int*)"'
    has r/graphs/activity.svg "traced on"
    has r/graphs/timeline.svg "(limit: host-block)"
    mv err first
    exits 0 "$LAB" report r
    cmp first out
}

test_pytorch_scripts_get_their_verdicts() {
    replay 0 "leave torch-small" --no-graphs
    equal "$(findings)" launch
    replay 0 "leave torch-item" --no-graphs
    equal "$(findings)" host-block
    replay 0 "leave torch-overlap" --no-graphs
    has err "No finding"
}

test_good_overlap_and_a_final_sync_are_no_fault() {
    for name in none threads; do
        replay 0 "leave $name" --no-graphs
        equal "$(column r limit) $(column r peak)" "none 8"
    done
    has err "Tracing adds 1.5 us to a launch"
}

test_output_and_status_pass_through() {
    replay 7 "echo to stdout; echo to stderr >&2; leave none; exit 7" --no-graphs
    equal "$(cat out)" "to stdout"
    has err "to stderr sh: traced on"
}

test_child_processes_share_one_timeline() {
    replay 0 "leave none; leave serial" --no-graphs
    has err "2 processes used CUDA"
    equal "$(grep -c '^[0-9]*,device,kernel' r/timelines/1.csv)" 82
}

test_a_crash_and_a_program_with_no_cuda_are_explained() {
    replay 139 'leave crash; kill -SEGV $$' --no-graphs
    has err "the program was killed (Segmentation fault); 1 process did not end through exit()"
    equal "$(column r limit)" none
    replay 0 true
    has err "the program never used CUDA"
    [ ! -e r ]
    exits 2 "$LAB" trace -- ./missing
    has err "cannot run ./missing"
}

test_the_temporary_folder_goes() {
    mkdir temporary
    TMPDIR=$PWD/temporary replay 0 "leave none" --no-graphs
    rmdir temporary
}

# shellcheck disable=SC2016 # for the inner shell
test_no_signal_loses_the_run_or_leaves_its_folder() {
    mkdir temporary
    export TMPDIR=$PWD/temporary
    replay 129 'leave none; kill -HUP $PPID; exec sleep 20' --no-graphs
    equal "$(column r peak)" 8
    for signal in INT TERM HUP; do
        FAKE_GPU=signal:$signal replay 0 "leave none" --no-graphs
        equal "$(column r peak)" 8
    done
    rm -r r
    "$LAB" trace --out r -- sh -c 'cp "$0" "$STREAMLAB_RECORDS"; sleep 0.2' "$TRACES/none.records" 2>&1 | true
    has r/report.html "<img"
    rmdir temporary
}

test_children_are_waited_for_though_sigchld_was_ignored() {
    # shellcheck disable=SC2016 # for the inner shell
    exits 7 env --ignore-signal=CHLD "$LAB" trace --out r -- \
        sh -c 'cp "$0" "$STREAMLAB_RECORDS"; exit 7' "$TRACES/none.records"
    has r/report.html "<img"
}

test_the_library_is_not_loaded_from_tmpdir() {
    # shellcheck disable=SC2016 # for the inner shell
    replay 0 'readlink "$CUDA_INJECTION64_PATH"; ls "$STREAMLAB_RECORDS"'
    equal "$(cat out)" "/memfd:libstreamlab-trace.so (deleted)"
}
