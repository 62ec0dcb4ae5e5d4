# shellcheck shell=bash
# Tracing a part of a job, and what a trace sees of buffers, on the real GPU.

# job CASE [FLAG ...]
job() {
    need_gpu
    rm -rf r
    exits 0 timeout -k 2 40 "$ROOT/build/streamlab" trace --no-graphs --full --out r "${@:2}" -- "$ROOT/build/long_job" "$1"
}

test_a_period_is_reported_while_the_job_runs_on() {
    for name in plain graphs threads threads+graphs; do
        job $name --delay 1s --duration 200ms
        holds "$(column r wall_us) > 100000 && $(column r wall_us) < 300000"
        holds "$(column r start_up_us) > 1000000 && $(column r kernels) > 1000"
        lacks err Note:
        has err "the program is done"
    done
    job plain --duration 100ms
    has err "the program runs on the program is done"
}

test_recording_stops_at_the_limit_and_the_job_runs_on() {
    STREAMLAB_MOST_RECORDS=50000 job plain
    has err "came to the limit of 50000 records"
    has err "the program is done"
    holds "$(column r kernels) > 5000 && $(column r kernels) < 25000 && $(column r lost_launches_percent) == 0"
}

test_a_kernel_that_never_ends_does_not_hang_the_job() {
    job stays --duration 300ms
    has err "the program is done"
}

test_only_the_profilers_region_is_recorded_when_asked() {
    job region --await-profiler
    equal "$(column r window)" profiled
    holds "($(column r wall_us) / 100000 - 1) ^ 2 < 0.1 ^ 2"
    has err "the program runs on"
    job copies --await-profiler
    has err "did not call cudaProfilerStart"
}

test_kernels_that_share_registered_memory_are_not_called_independent() {
    job registered
    equal "$(fixes r)" streams
    job registered+shared
    equal "$(fixes r)" ""
}

test_the_program_can_still_load_its_own_cupti() {
    need_gpu
    exits 0 "$ROOT/build/streamlab" trace --no-graphs -- python3 -c 'import ctypes, os, re
ctypes.CDLL("libcuda.so.1").cuInit(0)
name = re.search(r"libcupti\.so\.\d+", open("/proc/self/maps").read())[0]
try:
    ctypes.CDLL(name, os.RTLD_NOLOAD)
except OSError:
    print("its name is free")'
    has out "its name is free"
}

test_needless_uploads_are_seen() {
    job copies
    has err "of the same bytes each time"
    has err "of what was just downloaded"
    has err "not seen to be read"
}
