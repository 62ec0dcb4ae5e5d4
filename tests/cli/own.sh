# shellcheck shell=bash
# The user's kernel, as far as it can be checked with no GPU.
LAB=$ROOT/build/streamlab
KERNELS=$ROOT/tests/programs/own.cu
INSIST='int[8] index, float[1] 7, int 8, double 0.5, int stream'

need_nvrtc() {
    "$LAB" check "$ROOT/configs/own-kernel.ini" >out 2>err || {
        has err "cannot load NVRTC"
        skip "it needs NVRTC"
    }
}

# takes STATUS FUNCTION ARGUMENTS
takes() {
    exits "$1" "$LAB" check "file=${FILE:-$KERNELS}" "function=$2" "arguments=$3"
}

test_a_function_is_found_by_any_of_its_names() {
    need_nvrtc
    takes 0 insist "$INSIST"
    takes 0 'deep::scale<float>' 'float[32], float 2'
    takes 0 'twin(int *)' 'int[1]'
    takes 0 _ZN4deep4twinEPf 'float[1]'
    takes 2 twin 'int[1]'
    has err "set function to just one of"
    takes 2 insists ''
    has err "no __global__ function 'insists', only: "
}

test_arguments_that_do_not_suit_are_refused() {
    need_nvrtc
    takes 2 insist 'int[8]'
    has err "it takes 5 arguments, and the config gives 1"
    takes 2 insist "${INSIST/int\[8\] index/long 5}"
    has err "argument 1 is a scalar long, and its parameter is int*"
    takes 2 insist "${INSIST/float\[1\]/double[1]}"
    has err "argument 2 is a buffer of double"
    takes 2 by_value 'long 1, int[1]'
    has err "a struct cannot be passed by value"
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
        has err "argument 2 is a buffer of float, and its parameter is float**"
    done
}

test_ptx_needs_no_compiler() {
    printf '// .entry old(\n.visible .entry k(\n .param .u64 .ptr .align 1 p,\n .param .f32 x\n)\n{\n}\n' >k.ptx
    FILE=k.ptx takes 0 '' 'float[4], float 1'
    FILE=k.ptx takes 2 k 'float[4], int 1'
    has err "argument 2 is a scalar int, and its parameter is .param .f32 x"
}
