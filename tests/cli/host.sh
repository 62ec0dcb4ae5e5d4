# shellcheck shell=bash
# What trace sees of the host, in real programs that run on tests/support/fake_cuda.c.
LAB=$ROOT/build/streamlab-fake
CUDA=$ROOT/build/libcuda-fake.so
PROGRAMS=$ROOT/tests/programs

# build NAME FLAG ...
build() {
    ${CC:-cc} -I"$ROOT/tests" "${@:2}" -o "$1" "$PROGRAMS/host.c" "$CUDA" -pthread
}

# traced [FLAG ...] -- COMMAND ...
traced() {
    rm -rf r
    exits 0 "$LAB" trace --out r --no-graphs "$@"
}

# skip_without TEXT: if the report says that the machine forbids it.
skip_without() {
    [[ $(tr -s '\n ' ' ' <err) != *"$1"* ]] || skip "this machine does not allow it: $1"
}

line_of() {
    grep -n -E "(//|#) $2\$" "$PROGRAMS/$1" | cut -d: -f1
}

# is_at CAUSE NAME FILE MARK SHARE: the row is at the marked line, and has over this share of the time.
is_at() {
    equal "$2 $(path r "$1" "$2" line)" "$2 $(line_of "$3" "$4")"
    holds "$(path r "$1" "$2" path_us) > $5 * $(column r untraced_us)"
}

test_work_and_sleep_are_told_apart_and_no_sleep_is_cut_short() {
    for flags in -O0 -O2 "-O2 -fno-omit-frame-pointer"; do
        # shellcheck disable=SC2086 # one word a flag
        build app -g $flags
        traced -- ./app sleep
        skip_without "was not sampled"
        skip_without /proc/PID/syscall
        is_at host crunch host.c crunch 0.3
        is_at blocked sleep host.c sleep 0.3
        holds "($(path r host crunch inner_line) - $(line_of host.c inner)) ^ 2 <= 1"
    done
}

# Ubuntu's C library is built so, and /proc does not give the frame pointer.
test_a_sleep_is_followed_through_a_library_with_frame_pointers() {
    printf '%s\n' '#include <unistd.h>' '#include <sys/syscall.h>' \
        'int nanosleep(const void *time, void *left) { char room[200]; return room[0] = syscall(SYS_nanosleep, time, left); }' |
        ${CC:-cc} -O0 -s -shared -fPIC -x c -o libcufake.so -
    build app -g -O2 -Wl,--no-as-needed "$PWD/libcufake.so"
    traced -- ./app sleep
    skip_without process_vm_readv
    skip_without /proc/PID/syscall
    is_at blocked sleep host.c sleep 0.3
}

test_a_wait_for_a_lock_has_its_line() {
    build app -g -O2
    traced -- ./app lock
    skip_without process_vm_readv
    skip_without /proc/PID/syscall
    is_at blocked lock host.c lock 0.4
}

test_lines_are_found_in_split_and_linked_debug_files_whatever_the_programs_name() {
    build split -g -O2 -gsplit-dwarf
    build linked -g -O2
    objcopy --only-keep-debug linked linked.debug
    objcopy --strip-all --add-gnu-debuglink=linked.debug linked
    build python_port -g -O2
    build libnvs_demo -g -O2
    for name in split linked python_port libnvs_demo; do
        traced -- ./$name launch
        equal "$name $(path r kernel work line) $(path r kernel work caller)" "$name $(line_of host.c launch) launch"
    done
}

# The graph's rank moves with the host's speed, and one screen has only the first fixes' evidence.
test_a_launchs_arguments_are_compared_with_the_last_passs() {
    build app -g -O2
    traced --full -- ./app launch
    has err "their arguments looked the same in every pass"
    traced --full -- ./app launch+counts
    has err "are passed a number that differs from the last pass's, as at host.c:$(line_of host.c launch)"
}

test_what_the_host_does_with_its_copies_is_seen() {
    build app -g -O2
    while read -r name upload; do
        traced -- ./app "$name"
        skip_without process_vm_writev
        equal "$name $(path r copy "pinned upload" seen)" "$name $upload"
    done <<'END'
keeps left-alone same-bytes
rings left-alone
writes rewritten new-bytes
pokes left-alone new-bytes
returns left-alone just-downloaded
END
    traced -- ./app unmaps
    [[ $(path r copy "pinned upload" seen) != *rewritten* ]]
    traced -- ./app collects
    [[ $(path r copy "pinned download" seen) == *new-memory ]]
    traced -- ./app slices
    [[ $(path r copy "pinned download" seen) != *-memory* ]]
    traced -- ./app cycles
    [[ $(path r copy "pinned download" seen) == *"new-memory old-memory" ]]
    traced -- ./app keeps
    skip_without watchpoints
    equal "$(path r copy "pinned download" seen)" unread
    traced -- ./app reads
    equal "$(path r copy "pinned download" seen)" read
}

test_the_report_comes_when_the_time_is_up_and_the_job_runs_on() {
    build app -g -O2
    # shellcheck disable=SC2016 # for the inner shell
    traced --duration 100ms -- sh -c './app sleep; for i in $(seq 600); do [ -e r/report.html ] && exit; sleep 0.1; done; exit 1'
    holds "$(column r wall_us) < 150000"
    exits 7 "$LAB" trace --duration 100ms --no-graphs -- sh -c './app sleep; exit 7'
    exits 2 "$LAB" trace --duration 0 -- ./app
    has err "nothing could be recorded in no time"
    exits 2 "$LAB" trace --delay 1s --prove -- ./app
    has err "--prove needs the whole run"
}

test_python_has_its_lines_in_calls_and_between_them() {
    for python in ${PYTHONS:-python3}; do
        traced -- "$python" "$PROGRAMS/host.py" "$CUDA" work
        equal "$python $(cells r/path.csv line | grep -c "^$(line_of host.py constructor)$" | sed 's/[1-9]/some/')" "$python some"
        equal "$python $(path r kernel work line)" "$python $(line_of host.py generated)"
        lacks r/path.csv "<string>"
        lacks r/path.csv ",-1,"
        skip_without process_vm_readv
        skip_without /proc/PID/syscall
        is_at host crunch_é host.py crunch 0.25
        is_at blocked sleep host.py sleep 0.25
        equal "$(path r host crunch_é inner_line)" "$(line_of host.py inner)"
    done
}

test_pythons_collector_and_gil_are_named() {
    for python in ${PYTHONS:-python3}; do
        traced -- "$python" "$PROGRAMS/host.py" "$CUDA" collect
        skip_without process_vm_readv
        is_at host "garbage collection" host.py collect 0.3
        traced -- "$python" "$PROGRAMS/host.py" "$CUDA" gil
        skip_without /proc/PID/syscall
        holds "$(path r blocked GIL path_us) > 0.15 * $(column r untraced_us)"
    done
}

test_a_thread_is_advised_only_for_python_work_that_lets_go_of_the_gil() {
    for python in ${PYTHONS:-python3}; do
        traced -- "$python" "$PROGRAMS/host.py" "$CUDA" save-without-gil
        skip_without process_vm_readv
        saves=$(paste <(finding r recipe) <(finding r saves_us) | sed -n 's/^thread\t//p')
        holds "$saves > 0.15 * $(column r untraced_us)"
        traced -- "$python" "$PROGRAMS/host.py" "$CUDA" save-with-gil
        equal "$(finding r recipe | grep -c '^thread')" 0
    done
}

test_a_console_script_and_a_spawned_worker_are_not_the_users_lines() {
    mkdir -p env/bin env/site-packages
    cp "$PROGRAMS/host.py" env/site-packages/tool.py
    printf '%s\n' 'import sys' 'from tool import work' 'sys.exit(work())' >env/bin/tool
    printf '%s\n' 'import multiprocessing, sys' 'if __name__ == "__main__":' \
        '    multiprocessing.get_context("spawn").Process(target=exec, args=("import tool; tool.work()",)).start()' >spawner.py
    for script in env/bin/tool spawner.py; do
        PYTHONPATH=$PWD/env/site-packages traced -- python3 $script "$CUDA"
        equal "$(path r kernel work file) $(path r kernel work library_file)" " tool.py"
    done
}

test_a_recording_keeps_only_the_lines_that_its_page_shows() {
    build app -g -O2
    traced -- ./app launch
    equal "$(finding r line | head -1)" "$(line_of host.c launch)"
    grep -a -q 'cudaLaunchKernel(length' r/recording.bin
    equal "$(grep -a -c 'a secret' r/recording.bin)" 0
    exits 0 "$LAB" explain r --out again --no-graphs
    cmp r/findings.csv again/findings.csv
}

test_past_the_limit_every_file_is_cut_at_one_moment() {
    build app -g -O2
    STREAMLAB_MOST_RECORDS=1500 traced -- ./app launch
    has err "the recording ends early, as it came to the limit of 1500 records"
    holds "$(column r kernels) > 300 && $(column r kernels) < 700 && $(column r lost_launches_percent) == 0"
    lacks err "did not end through exit"
}

# signalled HOW SIGNAL [ENV FLAG]: sends it to a job that saves its work on one signal, and gives up on a second.
signalled() {
    rm -rf r ready
    setsid env --default-signal "${@:3}" "$LAB" trace --out r --no-graphs -- ./app checkpoint >out 2>err &
    until [ -e ready ]; do sleep 0.02; done
    case $1 in
    alone) kill -s "$2" $! ;;
    group) kill -s "$2" -- -$! ;;
    both) kill -s "$2" $! && sleep 0.005 && kill -s "$2" -- -$! ;; # as timeout does
    by-name) pkill --signal "$2" --session $! --full streamlab ;;
    esac
    wait $! || fail "$* ended with $?: $(cat err)"
    has err "saved after 1 signal"
    [ -s r/report.html ]
}

test_a_job_gets_each_signal_once_however_it_is_sent() {
    build app -g -O2
    for signal in TERM USR1 INT; do
        signalled group $signal
        signalled alone $signal
    done
    signalled alone INT --ignore-signal=INT
    signalled both TERM
    signalled by-name TERM
}

test_a_job_inherits_an_ignored_signal() {
    # shellcheck disable=SC2016 # for the inner shell
    exits 7 env --ignore-signal=INT,PIPE "$LAB" trace -- sh -c 'kill -INT $$ $PPID; kill -PIPE $$; sleep 0.2; exit 7'
}

test_ctrl_c_ends_a_shells_loop() {
    # shellcheck disable=SC2016 # for the inner shell
    exits 130 setsid --wait env --default-signal=INT bash -c \
        'for turn in 1 2; do echo $turn; "$0" trace -- sh -c "kill -INT 0; sleep 5"; done' "$LAB"
    equal "$(cat out)" 1
}
