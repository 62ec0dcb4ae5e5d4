# shellcheck shell=bash
# The user's kernels, on a GPU.
LAB=$ROOT/build/streamlab
PROGRAMS=$ROOT/tests/programs

# own STATUS FUNCTION ARGUMENTS [KEY ...]
own() {
    need_gpu
    rm -rf r
    exits "$1" "$LAB" run "file=$PROGRAMS/own.cu" "function=$2" "arguments=$3" "${@:4}" max_time=0 --out r --no-graphs --no-rerun
}

test_an_own_kernel_gets_its_arguments_in_every_mode() {
    own 0 insist 'int[8] index, float[1] 7, int 8, double 0.5, int stream' block=1 streams=5 launch=streams,gated,graph,threads
    has out "The output is the same on many streams as on one"
    own 1 insist 'int[8] index, float[1] 6, int 8, double 0.5, int stream' block=1 streams=1
}

test_an_own_kernel_that_faults_or_hangs_costs_its_point() {
    own 1 fault_on_third 'int stream' streams=3,2
    has out "Failed at streams=3"
    equal "$(echo r/timelines/*)" r/timelines/2.csv
    own 1 hang_on_third 'int[1], int stream' streams=3,2 timeout=2s
    has out "Failed at streams=3: the GPU gave no answer"
    equal "$(echo r/timelines/*)" r/timelines/2.csv
}

test_ptx_runs_too() {
    printf '.version 7.0\n.target sm_60\n.address_size 64\n.visible .entry k()\n{\nret;\n}\n' >k.ptx
    measure file=k.ptx streams=2 max_time=0 --no-rerun
    holds "$(column r submit_us) < 100"
}

# project STATUS FUNCTION ARGUMENTS [KEY ...]
project() {
    need_gpu
    rm -rf r
    exits "$1" "$LAB" run "file=$PROGRAMS/project/project.cu" "include=$PROGRAMS/project/include" "function=$2" \
        "arguments=$3" "${@:4}" max_time=0 --out r --no-graphs --no-rerun
}

test_a_launch_has_the_sides_that_it_is_given() {
    project 1 shaped 'int grid, int block' grid=2x3x4,24 block=8x4 streams=2
    equal "$(cut -d, -f1 r/samples.csv | sort -u | xargs)" "1 point"
}

test_halves_and_structs_arrive_whole() {
    project 0 typed 'half -2.5, half[4096] 1, bfloat16 0x1p100, {char 3, double 0.25, {short -4, half 0.5}, int[10] 7}, {float 1, float 2}' \
        streams=2 launch=streams,graph
}

test_a_macro_and_an_argument_are_swept() {
    project 0 'total<int, 32>' 'int[32] 1, int[1], int 1 or 2' 'define=FACTOR=1, FACTOR=3' streams=1
    read -r one two three six <<<"$(column r kernel_us)"
    holds "($two / $one - 2) ^ 2 < 0.04 && ($three / $one - 3) ^ 2 < 0.09 && ($six / $one - 6) ^ 2 < 0.36"
}

test_a_cooperative_launch_runs_or_is_skipped_if_it_cannot_fit() {
    project 0 meet 'unsigned[1]' cooperative=1 grid=1/SM,64/SM streams=2 launch=streams,graph
    equal "$(echo r/timelines/*)" "r/timelines/1.csv r/timelines/2.csv"
    has out "must hold all its blocks at once"
}

test_clusters_are_launched_and_sm_90a_is_built() {
    own 0 insist 'int[8] index, float[1] 7, int 8, double 0.5, int stream' block=1 streams=1
    grep -q '"compute_capability": "9.0"' r/meta.json || skip "it needs compute capability 9.0"
    project 0 clustered 'unsigned 4' cluster=4,2x2 grid=8x2 streams=2
    project 0 hopper '' block=128 grid=4,3 streams=2
    has out "__cluster_dims__ of 2x1x1 do not divide"
}

# The kernel spoils its buffer, so a second launch faults unless the upload has restored it.
test_a_copy_step_moves_the_kernels_own_buffer() {
    local arguments='int[1MiB] index, float[1] 7, int 262144, double 0.5, int stream'
    own 0 insist "$arguments" 'steps=kernel h2d(buffer=1) kernel d2h(buffer=1)' block=1 streams=3 host_memory=pinned,pageable
    has r/timelines/1.csv ",1048576,pinned"
    own 1 insist "$arguments" 'steps=kernel h2d(buffer=2) kernel' block=1 streams=1
}

test_output_that_streams_spoil_is_found() {
    project 0 share_scratch 'int[1], int stream' block=1 streams=1,4
    equal "$(column r output)" "same differs"
    project 0 tell_time 'long[1]' block=1 streams=2
    equal "$(column r output)" "varies"
}

test_two_kernels_that_fit_together_overlap_whole() {
    project 0 'total<int, 32>' 'int[32] 1, int[1], int 20' 'other_function=total<float, 32>' \
        'other_arguments=float[32] 1, float[1], int 10' launch=streams,graph,threads,serial
    read -r first _ <<<"$(column r first_ran_us)"
    read -r other _ <<<"$(column r other_ran_us)"
    read -r streams graph threads serial <<<"$(column r overlap_us)"
    holds "($first / $other - 2) ^ 2 < 0.01 && $serial == 0"
    holds "$streams > 0.9 * $other && $graph > 0.9 * $other && $threads > 0.9 * $other"
}

test_null_arrives_as_null_and_launch_bounds_skip_a_point() {
    printf '__global__ void __launch_bounds__(64) k(int *a, int *b) { if (!a || b) __trap(); }\n' >k.cu
    measure file=k.cu 'arguments=int[1], null' block=64,65 streams=2 max_time=0 --no-rerun
    equal "$(echo r/timelines/*)" r/timelines/1.csv
    has out "__launch_bounds__ allow at most 64 threads"
}
