# shellcheck shell=bash
# streamlab trace and explain, on records that real programs left on an H100.
LAB=$ROOT/build/streamlab-fake
TRACES=$ROOT/tests/fixtures/traces
RECORDINGS=$ROOT/tests/fixtures/recordings

# replay STATUS SCRIPT [FLAG ...]: the script stands for a program, and `leave NAME` for its CUDA.
replay() {
    local status=$1 script=$2
    shift 2
    rm -rf r
    # shellcheck disable=SC2016 # for the inner shell
    exits "$status" "$LAB" trace --out r "$@" -- \
        sh -c 'leave() { cp "$0/$1.records" "$STREAMLAB_RECORDS"; }; '"$script" "$TRACES"
}

test_a_loop_that_reads_back_is_told_its_call_kernels_and_saving() {
    replay 0 "leave loop"
    equal "$(fixes r)" "async pin graph"
    equal "$(explanation r '.findings[0] | .calls, .sure, (.kernels | contains("demo::count_down"))')" "cudaMemcpy 0 true"
    near "$(finding r saves_us | head -1) / $(column r untraced_us)" 0.59 0.02
    has err "$(explanation r '.findings[0].condition')"
    states <(explanation r '.findings[0].condition') 16
    equal "$(column r source) $(column r speedup)" "traced "
    has r/graphs/timeline.json '"demo::count_down(int*)"'
    has r/graphs/activity.svg "traced on"
    equal "$(column r limit)" host-block
    mv err first
    exits 0 "$LAB" report r
    cmp first out
    exits 0 "$LAB" report r --full
    has out "$(explanation r '.findings[0].kernels')"
}

test_good_overlap_and_a_final_sync_are_no_fault() {
    for name in none threads; do
        replay 0 "leave $name" --no-graphs
        equal "$(column r limit) $(column r peak) $(fixes r)" "none 8 "
    done
    equal "$(column r tracing_us)" 1.500
}

test_a_small_fix_does_not_hide_a_large_limit() {
    exits 0 "$LAB" explain "$RECORDINGS/pitfalls-grid-limit-busy" --out r --no-graphs
    equal "$(cells r/remarks.csv kind | tail -1)" hint
    holds "$(cells r/remarks.csv path_us | tail -1) > 3 * $(finding r saves_us | head -1)"
}

test_explain_repeats_a_trace_from_its_folder_alone() {
    replay 0 "leave serial" --no-graphs
    exits 0 "$LAB" explain r --out again --no-graphs
    for file in summary.csv findings.csv recording.bin timelines/1.csv; do
        cmp r/$file again/$file
    done
    equal "$(sed -n 2p r/findings.csv | cut -d, -f1,3 | cut -d. -f1)" serial,34908
}

test_explain_follows_results_latest_before_it_moves() {
    exits 0 "$LAB" explain "$RECORDINGS/tile_blur" --no-graphs
    exits 0 "$LAB" explain results/latest --no-graphs
    equal "$(fixes results/latest)" reuse
}

test_pytorch_scripts_get_their_fixes() {
    for pair in small:graph "item:graph async" overlap:; do
        exits 0 "$LAB" explain "$RECORDINGS/torch-${pair%:*}" --no-graphs
        equal "$(fixes results/latest)" "${pair#*:}"
    done
}

test_explain_uses_the_timeline_of_a_first_release_folder() {
    exits 0 "$LAB" explain "$ROOT/tests/fixtures/format-1-trace" --out r --no-graphs
    has out "no recording"
    equal "$(fixes r)" "pin async"
    near "$(finding r saves_us | head -1)" 35400 300
}

test_a_poor_replay_is_warned_of() {
    exits 0 "$LAB" explain "$RECORDINGS/pitfalls-none" --out r --no-graphs
    lacks err unreliable
    sed -i 's/"resident_kernels": 128/"resident_kernels": 128000/' r/meta.json
    cp "$RECORDINGS/pitfalls-grid-limit/recording.bin" r
    exits 0 "$LAB" explain r --no-graphs
    holds "$(column results/latest replay_error_percent) ^ 2 > 10 ^ 2"
    states err "$(printf %.0f "$(column results/latest replay_error_percent)")%" unreliable
    for format in text markdown json; do
        exits 0 "$LAB" report results/latest --no-graphs --format $format
        has out unreliable
    done
}

test_explain_refuses_what_is_not_a_whole_trace() {
    exits 2 "$LAB" explain "$ROOT/tests/fixtures/fanout"
    has err experiment "not a recording"
    exits 2 "$LAB" explain missing
    cp -r "$RECORDINGS/tile_blur" r
    truncate -s 2000 r/recording.bin
    exits 2 "$LAB" explain r
    has err r/recording.bin "cut off" 2000
    sed -i 's/"sms": 132/"sms": 0/' r/meta.json
    exits 2 "$LAB" explain r
    has err "sms is not"
    [ ! -e results ]
}

test_output_and_status_pass_through() {
    replay 7 "echo to stdout; echo to stderr >&2; leave none; exit 7" --no-graphs
    equal "$(cat out)" "to stdout"
    equal "$(head -1 err), $(column r pass_count)" "to stderr, 5"
    states err 5 sh:
}

test_child_processes_share_one_timeline() {
    replay 0 "leave none; leave serial" --no-graphs
    equal "$(grep -c '^[0-9]*,device,kernel' r/timelines/1.csv)" 82
}

test_a_crash_and_a_program_with_no_cuda_are_explained() {
    replay 139 'leave crash; kill -SEGV $$' --no-graphs
    has err "Segmentation fault"
    states err 1 "exit()"
    equal "$(column r limit) $(jq .exit_status r/meta.json)" "none 139"
    replay 0 true
    has err "never used CUDA"
    [ ! -e r ]
    exits 2 "$LAB" trace -- ./missing
    has err ./missing "No such file"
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
    for pair in INT:130 TERM:0 HUP:0; do
        FAKE_GPU=signal:${pair%:*} replay "${pair#*:}" "leave none" --no-graphs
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

# A program that takes 9 ms with the variable set and 30 without, as the stopwatch would write it.
test_prove_runs_the_program_in_turns_and_reports_what_it_measured() {
    cat >program <<'END'
#!/bin/bash
echo "${CUDA_DEVICE_MAX_CONNECTIONS:-8}" >>runs
echo printed
[ -n "$STREAMLAB_STOPWATCH" ] || exec cp "$1" "$STREAMLAB_RECORDS"
[ -n "$CUDA_DEVICE_MAX_CONNECTIONS" ] && end='\x40\x54\x89\x00' || end='\x80\xc3\xc9\x01'
{ head -c 8 /dev/zero; printf "$end"; head -c 44 /dev/zero; } >"$STREAMLAB_RECORDS/1.records"
exit "${2:-0}"
END
    chmod +x program
    exits 0 "$LAB" trace --prove --out r --no-graphs -- ./program "$TRACES/queues.records"
    equal "$(xargs <runs) $(cat out)" "8 8 32 8 32 8 32 printed"
    equal "$(finding r proved_us | xargs)" 21000.000
    states err "4.20 ms" Measured # 21 ms over 5 passes
    exits 0 "$LAB" trace --prove --out failed --no-graphs -- ./program "$TRACES/queues.records" 3
    has err proved "status 3"
    equal "$(finding failed proved_us | xargs)" ""
    rm runs
    exits 0 "$LAB" trace --prove --range absent --out none --no-graphs -- ./program "$TRACES/none.records"
    has err "only a variable"
    has err range "'absent'"
    equal "$(column none window)" steady
    equal "$(cat runs)" 8
}

# clang writes no table from addresses to source files.
test_a_line_is_found_without_the_table_of_addresses() {
    objcopy --remove-section=.debug_aranges "$ROOT/build/unit-tests" bare
    exits 0 env -C "$ROOT" "$PWD/bare" 'a_native_stack_gives_the_line_*'
    has err '1 test(s).'
}

test_compare_does_not_pass_a_program_that_crashed() {
    replay 0 "leave none" --no-graphs
    mv r whole
    replay 139 'leave none; kill -SEGV $$' --no-graphs
    exits 1 "$LAB" compare whole r --threshold 5%
    has out "part way"
    sed -i 's/"exit_status"/"other"/' r/meta.json # an earlier release has only the note
    rm r/explanation.json
    exits 1 "$LAB" compare whole r --threshold 5%
    has err "in r failed"
    exits 1 "$LAB" compare whole r --threshold 5% --whole # which explains it again
    has out "part way"
    exits 0 "$LAB" compare r whole --threshold 5%
}

test_a_taken_folder_is_refused_before_the_program_starts() {
    replay 0 "leave none" --no-graphs
    exits 2 "$LAB" trace --out r -- touch ran
    [ ! -e ran ]
    exits 0 "$LAB" trace --out held -- sh -c "! '$LAB' trace --out held -- touch ran"
    [ ! -e ran ]
}

test_records_that_cannot_be_saved_are_kept_and_can_be_explained() {
    mkdir "tem porary"
    TMPDIR="$PWD/tem porary" replay 1 "leave serial; mkdir r/recording.bin" --no-graphs
    has err recording.bin kept
    eval "set -- $(sed -n 's/.*run: streamlab explain //p' err)"
    exits 0 "$LAB" explain "$@" --out again --no-graphs
    equal "$(fixes again)" streams
    near "$(finding again saves_us)" 35000 300
}

test_when_memory_runs_out_it_says_where_the_records_are() {
    mkdir temporary
    TMPDIR=$PWD/temporary ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=2:detect_leaks=0 \
        replay 1 "leave serial" --no-graphs
    has err "out of memory"
    exits 0 "$LAB" explain "$(sed -n 's/.*run: streamlab explain //p' err)" --out again --no-graphs
    equal "$(fixes again)" streams
}

test_a_recordings_folder_keeps_no_host_argument_or_unknown_variable() {
    mkdir private
    ln -s "$(command -v sh)" private/solver
    # shellcheck disable=SC2016 # for the inner shell
    CUDA_TOKEN=secret CUDA_MODULE_LOADING=LAZY exits 0 "$LAB" trace --out r -- \
        "$PWD/private/solver" -c 'cp "$0" "$STREAMLAB_RECORDS"' "$TRACES/serial.records" --key=secret
    has r/report.html CUDA_MODULE_LOADING=LAZY
    equal "$(jq -c .command r/meta.json)" '["solver"]'
    equal "$(jq -c '[.. | objects | select(has("host")).host]' r/meta.json)" "[null]"
    equal "$(grep -rlE "secret|private|$PWD" r | xargs)" ""
}

test_no_page_names_the_host_of_an_earlier_release() {
    for fixture in fanout format-1-trace; do
        cp -r "$ROOT/tests/fixtures/$fixture" .
        sed -i 's/"host": [^,]*/"host": "secret"/; s/"environment": {}/"environment": {"CUDA_KEY": "secret"}/' $fixture/meta.json
        has $fixture/meta.json secret
        exits 0 "$LAB" report $fixture
        lacks $fixture/report.html secret
    done
}

test_a_question_that_matches_nothing_does_not_cost_a_trace_its_run() {
    replay 0 "leave serial" --no-graphs --what-if 'kernel:absent=0' --what-if 'kernel:*=0.5'
    has err "'kernel:absent=0'" nothing
    equal "$(cells r/what_if.csv question)" "kernel:*=0.5"
    near "$(cells r/what_if.csv saves_us)" 20000 200
}

test_a_first_release_folder_is_drawn_and_compared_with_a_new_one() {
    cp -r "$ROOT/tests/fixtures/format-1-trace" first
    exits 0 "$LAB" report first
    states out "40.9 ms" pitfalls
    states out 2% idle
    states out "35.9 ms 88%" host-block
    has out "streamlab explain"
    has first/report.html 'class="kernel"'
    exits 0 "$LAB" report first --no-graphs --format json
    equal "$(jq -c '[.gpus[0].wall_us, .findings[0].limit, .findings[0].lost_us]' out)" '[40897.252,"host-block",35884.372]'
    exits 0 "$LAB" explain first --out again --no-graphs
    exits 0 "$LAB" compare first again --threshold 5% --format json
    equal "$(change window '.before_us, .verdict')" "40897.252 same"
}

test_the_manuals_check_fails_on_a_new_question_and_passes_on_an_old_one() {
    awk '/^```/ { inside = 0 } /^jq / { inside = 1 } inside' "$ROOT/docs/profiling.md" >check.sh
    exits 0 "$LAB" explain "$RECORDINGS/pitfalls-none" --out before --no-graphs
    exits 0 "$LAB" explain "$RECORDINGS/pitfalls-polling" --out after --no-graphs
    exits 1 sh -e check.sh
    equal "$(wc -l <out)" "$(explanation after '.findings | length')"
    has out "$(explanation after '.findings[0].title')"
    cp after/explanation.json before
    exits 0 sh -e check.sh
}
