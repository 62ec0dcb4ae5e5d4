# shellcheck shell=bash
# Exporting a point, with no GPU. The programs run against tests/support/fake_runtime.cu.
# shellcheck disable=SC2016 # some text in single quotes has a $ on purpose
LAB=$ROOT/build/streamlab-fake
FIXTURES=$ROOT/tests/fixtures

# builds ARGUMENT...: exports a point, and compiles it into ./point with no warning. ARCH is a flag.
builds() {
    command -v nvcc >/dev/null || skip "it needs nvcc"
    [ -e runtime.o ] || nvcc -x c++ -c "$ROOT/tests/support/fake_runtime.cu" -o runtime.o
    "$LAB" export "$@" >point.cu
    exits 0 nvcc ${ARCH:+"$ARCH"} -Wno-deprecated-gpu-targets -Xcompiler -Wall,-Wextra -cudart none point.cu runtime.o -o point
    equal "$(cat out err)" ""
}

# The calls that reach CUDA, with each event named by its stream and its place there.
comparable() {
    sed 's/:.*//; s/ (.*//' | awk '
        $1 == "record" { events[$2] = $3 "#" ++count[$3] }
        $1 == "record" || $1 == "wait" { $2 = events[$2] }
        $1 == "malloc" || $1 == "free" { $2 = "" }
        / @|^(malloc|free) / && $1 !~ /^(cpu|finish|release|gather|graph)$/ { print $NF, $0 }'
}

# follows_its_plan ARGUMENT...: the export makes the plan's calls in the plan's order, or with
# threads in each stream's order. It leaves them in the file calls, once for each process.
follows_its_plan() {
    local order=(cat)
    [[ $* != *launch=threads* ]] || order=(sort -s "-k1,1")
    builds "$@"
    exits 0 ./point
    [[ $(tail -n 1 out) =~ ^wall_us\ [0-9]+\.[0-9]$ ]] || fail "it does not end with wall_us: $(cat out)"
    mv err calls
    "$LAB" check "$@" --plan | comparable | "${order[@]}" >planned
    [ -s planned ]
    awk '/^# started/ && seen { exit } /@/ { seen = 1 } 1' calls | comparable | "${order[@]}" | diff planned - || fail "the calls are not the plan's: $*"
}

test_every_step_is_issued_as_planned() {
    follows_its_plan streams=3 repeat=2 grid=2/SM length=20us connections=3 priority=high@2 \
        "steps=h2d(bytes=1MiB)@1 free(bytes=77B) malloc kernel memset@default event query sync cpu hostfn \
               malloc_async kernel(kernel=spin shared=100KiB)@2 free_async malloc d2h(host_memory=pageable)"
    equal "$(grep -cx '# started with 3 connections' calls)" 1
    equal "$(grep -c '^h2d @1: 1048576\b' calls)" 2
    equal "$(grep -cx 'kernel @0: 200x32 shared=256 amount=2000' calls)" 2
    equal "$(grep -cx 'kernel @2: 200x32 shared=102400 amount=20000 urgent' calls)" 2
    FAIL=cudaMemsetAsync exits 1 ./point
    has err "cudaMemsetAsync(" "4096, cudaStreamLegacy)" "a fake failure"
    equal "$(cat out)" ""
}

test_waits_follow_their_signals() {
    local steps='steps=kernel signal(all) wait(all)@1 kernel@1 signal(int)@1 wait(int)@0 kernel'
    follows_its_plan streams=3 repeat=3 kernel=compute launch=gated "$steps"
    follows_its_plan streams=3 repeat=3 kernel=memory launch=threads threads=2 order=breadth "$steps"
}

test_a_pipeline_and_a_cold_fused_launch_are_issued_as_planned() {
    follows_its_plan kind=pipeline streams=3 chunks=7 bytes=70KiB length=1ms order=breadth
    equal "$(grep -c '^h2d @0: 10240\b' calls) $(grep -cx 'kernel @2: 3x256 shared=0 amount=100000' calls)" "3 2"
    follows_its_plan streams=5 grid=3 launch=fused result=mapped start=cold length=10us
    equal "$(grep -c '^kernel @join: 15x32 shared=256 amount=1000$' calls)" 7
    equal "$(grep -c '^# started' calls)" 8
}

test_the_controls_reach_the_calls() {
    ! nvcc --version 2>&1 | grep -q 'release 12\.[0-4],' || skip "green contexts need CUDA 12.5"
    local keys=(streams=2 kernel=spin length=8us repeat=3 dependent_launch=1 lead=3us launch=graph sms=8@1 watch=1)
    ARCH=-arch=sm_90 follows_its_plan "${keys[@]}"
    equal "$(cut -d ' ' -f 1 out | xargs)" "latency_us wall_us"
    equal "$(grep '^kernel' calls | cut -d ' ' -f 2,6- | uniq -c | xargs)" \
        "1 @0: lead=3000 nonblocking sms=92 2 @0: lead=3000 early nonblocking sms=92 1 @1: lead=3000 nonblocking sms=8 2 @1: lead=3000 early nonblocking sms=8"
    ARCH=-arch=sm_80 builds "${keys[@]}"
    exits 1 ./point
    has err -arch=native
}

test_an_export_has_loops_and_only_what_its_point_uses() {
    "$LAB" export streams=2 kernel=spin 'steps=kernel signal(a)@0 wait(a)@1' repeat=2 >small.cu
    "$LAB" export streams=400 kernel=spin 'steps=kernel signal(a)@0 wait(a)@1' repeat=200 >large.cu
    equal "$(wc -l <large.cu)" "$(wc -l <small.cu)"
    has large.cu "constexpr int REPEAT = 200;"
    for word in Graph thread. shared_kernel measure_rate Gate cuGreen on_device "\${" @if; do
        lacks large.cu "$word"
    done
    exits 0 "$LAB" export streams=3 launch=serial repeat=2 dependent_launch=1
    has out "/* early */ (w == 0 && pass >= 1) || w >= 1,"
    exits 0 "$LAB" export streams=1 wait=block loading=eager launch_blocking=1
    has out 'setenv("CUDA_LAUNCH_BLOCKING", "1", 1); setenv("CUDA_MODULE_LOADING", "EAGER", 1); set_up();'
    has out cudaDeviceScheduleBlockingSync
}

test_a_point_is_chosen_by_its_number_in_the_summary() {
    printf '[a]\nstreams = 1, 2\n[b]\nstreams = 3, 5\nlaunch = streams, graph\n' >c.ini
    exits 2 "$LAB" export c.ini
    states err 6 point
    has err --point "5 [b] launch=graph streams=3"
    equal "$(cat out)" ""
    exits 0 "$LAB" predict c.ini --out r --no-graphs --no-rerun
    equal "$(for n in $(column r point); do "$LAB" export c.ini --point "$n"; done | sed -n 's/.* WORKERS = \([0-9]*\);.*/\1/p' | xargs)" \
        "$(column r streams)"
    exits 0 "$LAB" check c.ini --plan
    has out "point 5: [b] launch=graph streams=3"
    exits 0 "$LAB" export c.ini --only b --point 4
    has out "streamlab run launch=graph streams=5"
    exits 2 "$LAB" export c.ini --point 7
    states err "7 6"
}

test_what_cannot_be_exported_is_refused_with_the_reason() {
    for kind in latency blocking; do
        exits 2 "$LAB" export "$ROOT/configs/$kind.ini"
        has err "kind = $kind" exported
    done
    exits 2 "$LAB" export streams=2 'steps=kernel sync' launch=streams,graph --point 2
    has err "sync step" graph
    equal "$(cat out)" ""
    exits 1 bash -c '"$0" export streams=2 >/dev/full' "$LAB"
    has err "No space left"
}

test_a_strangers_section_name_stays_in_its_comment() {
    printf '[*/ ${keys} \342\200\256 x ??/ \\]\nstreams = 2\n' >c.ini
    "$LAB" export c.ini >named.cu
    equal "$(sed -n 2p named.cu)" '// It comes from the section [*/ ${keys} ??? x ??/ \].'
    "$LAB" export streams=2 | cmp - <(sed 2d named.cu)
}

# Runs a command of a report, as a shell would.
pasted() {
    eval "\"\$LAB\" ${1#streamlab }"
}

test_each_cure_shows_a_command_that_exports_it() {
    exits 0 "$LAB" report "$FIXTURES/cases" --no-graphs
    mapfile -t commands < <(sed -n 's/^    \(streamlab export .*\)/\1/p' out)
    equal ${#commands[@]} "$(grep -c '^[0-9]*,[a-z]' "$FIXTURES/cases/cures.csv")"
    equal "${commands[0]}" "streamlab export kernel=spin length=10us launch=graph streams=16"
    pasted "${commands[-1]}" >pasted.cu
    "$LAB" export "$FIXTURES/cases.ini" --only small-upload-behind-big order=breadth \
        'steps=h2d(bytes=48KiB)@1 kernel@1 h2d(bytes=200MiB)@0' | sed 2d | cmp - pasted.cu
    exits 0 "$LAB" report "$FIXTURES/format-1" --no-graphs --format markdown
    has out '``` streamlab export length=10us launch=fused streams=2 ```'
    exits 0 "$LAB" predict streams=4 'steps=kernel d2h' host_memory=pageable --no-rerun --out r
    has r/report.html '<pre class="command">streamlab export steps=&#39;kernel d2h&#39; streams=4</pre>'
}

test_a_cures_command_overrules_the_environment() {
    CUDA_LAUNCH_BLOCKING=1 exits 0 "$LAB" predict streams=4 --out r --no-graphs
    exits 0 "$LAB" report r --no-graphs
    CUDA_LAUNCH_BLOCKING=1 pasted "$(grep -o -m 1 'streamlab export.*' out)" >pasted.cu
    has pasted.cu 'setenv("CUDA_LAUNCH_BLOCKING", "0", 1);'
}

test_a_strangers_cure_never_becomes_a_command() {
    cp -r "$FIXTURES/format-1" r
    sed -i 's/launch=graph/launch=graph; touch x/; s/launch=threads/kind=loop/' r/cures.csv
    exits 0 "$LAB" report r --no-graphs
    equal "$(grep -o 'streamlab export.*launch.*' out)" "streamlab export length=10us launch=fused streams=2"
}

test_a_point_that_the_profiles_gpu_cannot_run_is_warned_of() {
    exits 0 "$LAB" export streams=2 block=2048
    has err "NVIDIA H100" "block = 2048" 1024
    exits 0 "$LAB" export streams=2 block=1024
    equal "$(cat err)" ""
}
