# shellcheck shell=bash
# The user's kernel, as far as it can be checked with no GPU.
LAB=$ROOT/build/streamlab
FAKE=$ROOT/build/streamlab-fake
PROJECT=$ROOT/tests/programs/project
KERNELS=$ROOT/tests/programs/own.cu
INSIST='int[8] index, float[1] 7, int 8, double 0.5, int stream'

need_nvrtc() {
    "$LAB" check "$ROOT/configs/own-kernel.ini" >out 2>err || {
        has err "cannot load NVRTC"
        skip "it needs NVRTC"
    }
}

# takes STATUS FUNCTION ARGUMENTS [KEY ...]
takes() {
    exits "$1" "$LAB" check "file=${FILE:-$KERNELS}" "function=$2" "arguments=$3" "${@:4}"
}

test_a_function_is_found_by_any_of_its_names() {
    need_nvrtc
    takes 0 insist "$INSIST"
    takes 0 'deep::scale<float>' 'float[32], float 2'
    takes 0 'twin(int *)' 'int[1]'
    takes 0 _ZN4deep4twinEPf 'float[1]'
    takes 2 twin 'int[1]'
    has err "twin(float*)" "twin(int*)"
    lacks err insist
    takes 2 insists ''
    has err "'insists'" "insist;"
}

test_arguments_that_do_not_suit_are_refused() {
    need_nvrtc
    takes 2 insist 'int[8]'
    states err "5 1" arguments
    takes 2 insist "${INSIST/int\[8\] index/long 5}"
    has err "argument 1" "scalar long" "int*"
    takes 2 insist "${INSIST/float\[1\]/double[1]}"
    has err "argument 2" buffer double
    takes 2 by_value 'long 1, int[1]'
    has err "argument 1" Pair "8 bytes" members
    takes 2 by_value '{int 1, int 2, int 3}, int[1]'
    states err "1 $((3 * 4)) 8" struct
    takes 0 by_value '{int 1, int 2}, int[1]'
}

test_a_compile_error_points_to_its_file_and_line() {
    need_nvrtc
    mkdir 'my code'
    printf '\xEF\xBB\xBF#include "step.cuh"\r\n__global__ void k() {}\r\n' >'my code/k.cu'
    printf '\n__device__ int step() { return missing; }\n' >'my code/step.cuh'
    printf 'file = k.cu\n' >'my code/k.ini'
    exits 2 "$LAB" check 'my code/k.ini'
    has err 'my code/step.cuh(2): error: identifier "missing"'
}

test_the_usual_headers_serve_in_any_order() {
    need_nvrtc
    local kernel='__global__ void k(std::uint32_t *n, float **) { *n = std::sqrt(FLT_MAX) < INFINITY; }'
    for headers in "cmath float.h cooperative_groups.h cuda_fp16.h" "cooperative_groups.h cstdint stdio.h"; do
        # shellcheck disable=SC2086 # one word a header
        { printf '#include <%s>\n' $headers && echo "$kernel"; } >k.cu
        FILE=k.cu takes 2 k 'unsigned[1], float[1]'
        has err "argument 2" buffer "float**"
    done
}

test_ptx_needs_no_compiler() {
    printf '// .entry old(\n.visible .entry k(\n .param .u64 .ptr .align 1 p,\n .param .f32 x\n)\n{\n}\n' >k.ptx
    FILE=k.ptx takes 0 '' 'float[4], float 1'
    FILE=k.ptx takes 2 k 'float[4], int 1'
    has err "argument 2" "scalar int" ".param .f32 x"
}

need_nvcc() {
    need_nvrtc
    command -v nvcc >/dev/null || skip "it needs nvcc"
}

test_a_file_with_host_code_and_cub_is_taken_as_it_stands() {
    need_nvcc
    cp -r "$PROJECT" 'my project'
    cat >'my project/k.ini' <<'END'
file = project.cu
include = include
streams = 1
[typed]
function = typed
arguments = half 1, half[8] 1, bfloat16 2, {char 3, double 1, {short 1, half 1}, int[9]}, {float 1, float 2}
[template]
function = total<int, 32>
arguments = int[32] 1, int[1], int 1 or 2 or 3
[sm_90a]
function = hopper
END
    exits 0 "$LAB" check 'my project/k.ini'
    states out "3 3" "[template]"
    FILE=$PROJECT/project.cu takes 2 shaped 'int 1, int 1'
    has err "sizes.h: No such file" "key include"
}

test_cubs_own_kernels_are_not_taken_for_the_users() {
    need_nvcc
    printf '#include <cub/cub.cuh>\n__global__ void only(int) {}\nint main() {}\n' >k.cu
    FILE=k.cu takes 0 '' 'int 1'
}

test_half_and_bfloat16_are_not_mistaken_for_each_other() {
    need_nvrtc
    printf '#include <cuda_fp16.h>\n__global__ void k(half, const half *) {}\n' >k.cu
    FILE=k.cu takes 0 k 'half 2, half[4096] 1'
    FILE=k.cu takes 0 k 'half 2, float[1MiB]'
    FILE=k.cu takes 2 k 'bfloat16 2, half[1]'
    has err "argument 1" bfloat16 __half
    FILE=k.cu takes 2 k 'half 2, bfloat16[1]'
    FILE=k.cu takes 2 k 'float 2, half[1]'
}

test_each_set_of_macros_is_compiled() {
    need_nvrtc
    printf 'static_assert(A * B < 6, "too large");\n__global__ void k(T) {}\n' >k.cu
    FILE=k.cu takes 0 k 'int 1' 'define=A=1 B=2 T=int, A=2 B=2 T=int' streams=1
    states out "2 2" define
    FILE=k.cu takes 0 k 'int 1' 'define=A=(((void)0,1)+((void)0,0)) B=2 T=int' streams=1
    FILE=k.cu takes 2 k 'int 1' 'define=A=1 B=2 T=int, A=3 B=2 T=int'
    has err "A=3 B=2 T=int" "not compile" "k.cu(1): error"
    FILE=k.cu takes 2 k 'int 1' 'include=nowhere'
    has err include "'nowhere'"
}

# shellcheck disable=SC2016 # the commands must stay text
test_no_value_runs_a_command() {
    need_nvcc
    export RAN=$PWD/ran
    local folder='$(touch $RAN)`touch $RAN`'
    mkdir "$folder"
    echo '#define FOUND 1' >"$folder/found.h"
    printf '#include <found.h>\n#include <vector>\n__global__ void k() { static_assert(FOUND); }\n' >"$folder/$folder.cu"
    FILE=$folder/$folder.cu takes 0 k '' "include=$folder" 'define=A=$(touch $RAN) B=";touch${IFS}$RAN;"'
    FILE=$folder/$folder.cu takes 2 'k<`touch $RAN`>' '' "include=$folder"
    [ ! -e ran ]
}

test_a_repeated_value_is_warned_of_and_pointed_to_the_shape() {
    printf '\ngrid = 16,16\nblock = 8, 16\nstreams = 2, 2\n' >k.ini
    exits 0 "$LAB" check k.ini
    states out "2 2" block
    has err "k.ini:2: grid" twice 16x16
    has err "k.ini:4: streams" twice
    lacks err "block"
    lacks err "2x2"
}

test_launches_that_cannot_work_are_refused() {
    need_nvrtc
    takes 2 insist "$INSIST" grid=6x3 cluster=2x2
    has err 2x2 divide 6x3
    takes 2 insist "$INSIST" 'steps=h2d(buffer=3) kernel'
    has err "no buffer" "argument 3"
    takes 2 insist "$INSIST" 'steps=kernel other'
    has err other_function
    exits 2 "$LAB" check 'steps=kernel(cooperative=1)'
    has err cooperative "your own"
    printf '#include <cooperative_groups.h>\n__global__ void k() { cooperative_groups::this_grid().sync(); }\n' >k.cu
    FILE=k.cu takes 0 k ''
    has err "cooperative = 1"
    FILE=k.cu takes 0 k '' cooperative=1
    equal "$(cat err)" ""
}

# faked [KEY ...]: the fake GPU gives each block of these kernels 100 us.
faked() {
    printf '.entry k(.param .u64 p, .param .u32 n)\n{\n}\n.entry second(.param .u64 p)\n{\n}\n' >k.ptx
    rm -rf r
    exits 0 "$FAKE" run file=k.ptx function=k "$@" --out r --no-graphs --no-rerun
}

test_shapes_and_swept_arguments_are_saved_and_read_again() {
    faked 'arguments=int[4], int 4 or 8' grid=2x3,6 block=8x8x4 streams=1
    equal "$(column r grid)" "2x3 6 2x3 6"
    equal "$(column r kernel_us)" "600.000 600.000 600.000 600.000"
    has out "int[4], int 8 2x3"
    exits 0 "$FAKE" report r
    has r/graphs/split.svg "#2 int 8"
}

test_the_output_on_many_streams_is_held_to_that_on_one() {
    faked 'arguments=int[4], int 1' streams=1..4
    equal "$(column r output)" "same same same same"
    has out "is the same"
    FAKE_GPU=racy:3 faked 'arguments=int[4], int 1' streams=1..4
    equal "$(column r output)" "same same differs same"
    states out "1 3" DIFFERS
    FAKE_GPU=unrepeatable faked 'arguments=int[4], int 1' streams=1..4
    equal "$(column r output)" "varies varies varies varies"
    has out "between runs"
    lacks out DIFFERS
}

test_streams_that_win_nothing_are_not_said_to_gain() {
    faked 'arguments=int[4], int 1' 'steps=kernel@0 event event event' streams=1,2
    holds "$(cells r/summary.csv speedup | tail -1) < 1.1"
    has out "gain nothing"
    lacks out Sweep
}

test_more_streams_are_not_asked_for_where_the_gpu_is_full() {
    faked 'arguments=int[4], int 1' streams=1,2,4
    has out Sweep
    sed -i '3s/,launch,/,contention,/' r/summary.csv
    exits 0 "$FAKE" report r --no-graphs
    lacks out Sweep
}

test_two_kernels_each_get_their_loss() {
    faked 'arguments=int[4], int 1' grid=3 other_function=second 'other_arguments=char[1MiB]' other_grid=2 \
        'steps=kernel@0 other@1 d2h(buffer=1)@1'
    equal "$(column r first_ran_us) $(column r other_ran_us) $(column r overlap_us)" "300.000 200.000 200.000"
    states out "200 us" "at once"
    states out "200 us" second
    states out "200 us" nothing
    equal "$(grep -c ',device,d2h,.*,1048576,pinned' r/timelines/1.csv)" 1
}

test_check_knows_what_a_kernels_attributes_forbid() {
    need_nvrtc
    printf '__global__ void __launch_bounds__(128) k() {}\n__global__ void __cluster_dims__(2, 3, 1) c() {}\n' >k.cu
    FILE=k.cu takes 0 k '' block=128,129,2048 streams=1
    has out block=129 __launch_bounds__ 128 block=2048 1024
    states out "3 2" skipped
    FILE=k.cu takes 0 c '' grid=4x3,4x2 cluster=1,2 streams=1
    has out __cluster_dims__ 2x3x1 divide
    has out __cluster_dims__ 2x3x1 "leave cluster out"
    states out "4 3" skipped
}

test_a_list_of_two_is_warned_of_if_the_kernel_has_two_dimensions() {
    need_nvrtc
    printf '__global__ void k(int *p) { p[threadIdx.y] = blockIdx.x; }\n' >k.cu
    FILE=k.cu takes 0 k 'int[8]' block=32,8 grid=32,8
    equal "$(wc -l <err)" 1
    has err threadIdx.y "block = 32, 8" 32x8
    for sound in 128,256 32x8,16x16 8,16,32; do
        FILE=k.cu takes 0 k 'int[8]' block=$sound
        equal "$(cat err)" ""
    done
    for shape in '16 16' '{16,16}' 'dim3(16, 16)'; do
        FILE=k.cu takes 2 k 'int[8]' "grid=$shape"
        has err 16x16
    done
}

test_overloads_are_named_as_the_source_spells_them() {
    need_nvcc
    printf '__global__ void k(const float *, size_t) {}\n__global__ void k(int) {}\n__global__ void apart() {}\n' >k.cu
    FILE=k.cu takes 0 'k(const float *__restrict__ in, size_t n)' 'const float[4], size_t 4'
    FILE=k.cu takes 2 k ''
    lacks err apart
    FILE=k.cu takes 2 'apart(int)' ''
    echo '#include <vector>' >>k.cu
    FILE=k.cu takes 0 'k(const float*, size_t)' 'float[4], size_t 4'
    FILE=k.cu takes 2 'k(double)' 'double 1'
    has err "'k(double)'" "k(int)"
}

test_a_template_that_is_misnamed_is_not_blamed_on_the_file() {
    need_nvcc
    takes 2 'scale<float>' 'float[32], float 2'
    has err "instance 'scale<float>'"
    lacks err "not compile"
    takes 2 scale ''
    has err "'scale'" template instance
}

test_null_serves_for_any_pointer_and_nothing_else() {
    need_nvrtc
    printf '__global__ void k(const float *, float **, long) {}\n' >k.cu
    FILE=k.cu takes 0 k 'null, nullptr, long 1'
    FILE=k.cu takes 2 k 'null, null, null'
    has err "argument 3" null long
    FILE=k.cu takes 2 k 'null, long[4], long 1'
    has err "argument 2" "float**" null
}
