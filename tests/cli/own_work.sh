# shellcheck shell=bash
# The user's work in a pipeline, as host code, in the other kinds and in an export, with no GPU.
LAB=$ROOT/build/streamlab
FAKE=$ROOT/build/streamlab-fake
PROGRAMS=$ROOT/tests/programs
PLACE=(kind=pipeline "file=$PROGRAMS/chunks.cu" function=place
    'arguments=in int[count] index, out short[3*count], unsigned long long[1], long long offset, int count')
STEP=("file=$PROGRAMS/host_code.cu" function=project::step 'arguments=int[1] 7, int 0' streams=2)

need_nvcc() {
    command -v nvcc >/dev/null || skip "it needs nvcc"
}

# faked [KEY ...]: the fake GPU gives each block of this kernel 100 us.
faked() {
    printf '.entry k(.param .u64 in, .param .u64 out, .param .u32 n)\n{\n}\n' >k.ptx
    rm -rf r
    exits 0 "$FAKE" run file=k.ptx "$@" --out r --no-rerun
}

PIPELINE=(kind=pipeline 'arguments=in float[count], out float[3*count], int count' items=16384)

test_a_pipeline_copies_each_buffer_for_each_chunk() {
    faked "${PIPELINE[@]}" chunks=4 streams=2
    equal "$(column r grid) $(column r items) $(column r bytes)" "count/block 16384 "
    equal "$(grep -c ',device,h2d,.*,16384,pinned' r/timelines/1.csv) $(grep -c ',device,d2h,.*,49152,pinned' r/timelines/1.csv)" "4 4"
    near "$(column r kernel_us)" "16 * 100" 0.01
    near "$(column r throughput_gb_s)" "65536 / $(column r wall_us) / 1000" 0.001
    cp out first
    exits 0 "$FAKE" report r
    diff first out
}

test_a_pipeline_moves_each_of_several_buffers_once() {
    printf '.entry k(.param .u64 a, .param .u64 b, .param .u64 c)\n{\n}\n' >k.ptx
    exits 0 "$FAKE" run file=k.ptx kind=pipeline 'arguments=in float[count], inout char[count], out short[count]' \
        items=4096 chunks=2 streams=2 --out r --no-graphs
    equal "$(paste <(cells r/timelines/1.csv place) <(cells r/timelines/1.csv action) <(cells r/timelines/1.csv bytes) |
        awk '$1 == "device" { sum[$2] += $3 } END { print sum["h2d"], sum["d2h"] }')" "$((5 * 4096)) $((3 * 4096))"
}

test_the_smallest_setting_near_the_best_is_advised() {
    faked "${PIPELINE[@]}" chunks=8,16,32 streams=8,16
    sed -i 's/"[^"]*"/x/' r/summary.csv
    for wall in 1:1100 2:1031 3:1000 4:1100 5:1029 6:1001; do
        for name in wall_us wall_lo_us wall_hi_us; do set_column r $name "${wall%:*}" "${wall#*:}"; done
        set_column r bound_us "${wall%:*}" 980
    done
    exits 0 "$FAKE" report r --no-graphs
    has out "Use " "streams=16 chunks=16" "streams=8 chunks=32"
    states out "3% 1.00 ms"
    states out 1.05 bound # 1029 / 980
}

test_no_setting_is_advised_for_output_that_chunks_spoil() {
    FAKE_GPU=racy:3 faked "${PIPELINE[@]}" chunks=4,8 streams=2,3
    equal "$(column r output)" "same same differs differs"
    states out 2 DIFFERS
    lacks out "Use "
}

test_a_pipeline_that_cannot_work_is_refused_with_the_cause() {
    local case
    for case in 'arguments=float[count], int count|in, out or inout' \
        'arguments=in float[4096]|size follows count' \
        'arguments=in float[count+2]|Division rounds up' 'grid=(count+255)/256|Division rounds up' \
        'grid=offset/block|not offset' 'grid=count/4..count|make no range' \
        'items=1000|too few items' 'arguments=in char[count], short count|short cannot hold count' \
        'items=68719476736|over the limit' 'length=1ms|length means nothing' \
        'arguments={in float[count]}|struct' 'libraries=cubals|did you mean'; do
        local keys=(kind=pipeline file=k.cu "${case%|*}")
        [[ $case == arguments=* ]] || keys+=('arguments=in float[count]')
        exits 2 "$LAB" check "${keys[@]}"
        has err "${case#*|}"
    done
    exits 2 "$LAB" check kind=pipeline items=5
    has err items "without a file"
    exits 2 "$LAB" check file=k.cu 'arguments=float[count]'
    has err "argument 1" count "kind = pipeline"
    exits 2 "$LAB" check grid=count/block
    has err grid count "kind = pipeline"
    exits 2 "$LAB" predict "${PLACE[@]}"
    has err "kind = pipeline" "your own"
}

test_host_code_runs_only_when_it_is_allowed() {
    need_nvcc
    printf '#include <cstdio>\nstatic FILE *loaded = fopen("ran", "w");\nvoid f(\n    cudaStream_t s) {}\n' >f.cu
    printf '__global__ void k() {}\n' >k.cu
    exits 2 "$FAKE" run file=f.cu function=f --out r
    has err "--host-code"
    exits 2 "$FAKE" run file=k.cu other_file=f.cu other_function=f --out r
    has err f.cu "host code"
    exits 0 "$LAB" check file=f.cu function=f
    [[ ! -e ran && ! -e r ]]
    exits 0 "$FAKE" run file=f.cu function=f streams=1 --host-code --out r --no-graphs
}

test_a_host_functions_arguments_and_libraries_are_checked() {
    need_nvcc
    exits 2 "$LAB" check "${STEP[@]:0:2}" 'arguments=int[1], float 1'
    has err "project::step(int*, int)" "argument 2" float
    printf 'extern "C" int cublasCreate_v2(void *);\nvoid f(cudaStream_t) { cublasCreate_v2(0); }\n' >f.cu
    exits 2 "$LAB" check file=f.cu function=f
    has err cublasCreate_v2 libraries
}

test_a_function_that_waits_gets_that_verdict() {
    FAKE_GPU=waiting faked 'arguments=float[4], float[4], int 1' streams=1,4
    equal "$(column r limit) $(column r detail)" "launch host-block sync"
    near "$(cells r/summary.csv lost_us | tail -n 1)" "3 * 104" 1
    states out "$((4 + 100 + 4)) us" waits
    has out "wait out of your function"
}

test_an_own_kernel_gets_the_cost_of_a_stream_and_the_length_that_pays() {
    faked 'arguments=float[4], float[4], int 1' streams=1..8
    states out "$((2 * 4)).0 us $((3 * 4)).0 us"
    local fixed
    fixed="($(column r wall_us | cut -d' ' -f1) - 100)"
    near "$(tr '\n' ' ' <out | sed 's/.*predicted to need kernels of about \([0-9.]*\) us.*/\1/')" "(4 * ($fixed + 7 * 12) - $fixed) / 4" 0.6
}

test_the_other_kinds_take_an_own_kernel() {
    local arguments='arguments=float[4], float[4], int 1'
    faked "$arguments" kind=cpu-overlap cpu_time=250us
    equal "$(column r kernel_us) $(column r cpu_time_us) $(column r length_us)" "100.000 100.000 250 250 "
    lacks out length
    faked "$arguments" 'steps=kernel cpu' cpu_time=250us start=cold streams=1
    equal "$(column r start) $(column r cpu_time_us)" "cold 250"
    faked "$arguments" kind=latency
    equal "$(column r argument_bytes)$(cat err)" ""
    lacks r/graphs/latency.svg "for comparison"
    equal "$(column r call_us) $(column r trip_us) $(column r cpu_call_us)" "4.000 8.000 "
    states out "4.0 us 8.0 us" work
}

test_a_table_shows_no_length_that_no_kernel_had() {
    exits 0 "$LAB" predict 'steps=kernel(length=20us)' streams=1,2 --out r --no-rerun
    lacks out 1ms
    lacks r/graphs/split.svg length=1ms
}

# builds ARGUMENT...: exports a point, and compiles it with no warning by the command in its comment.
builds() {
    "$LAB" export "$@" >point.cu
    local command
    command=$(sed -n 's|^// Build and run: *\(.*\) && ./point|\1|p' point.cu)
    command=${command/native/sm_90}
    exits 0 bash -c "${command/ -w / } -diag-suppress 940 -Xcompiler -Wall,-Wextra,-Wno-return-type"
    equal "$(cat out err)" ""
}

test_exports_of_own_work_compile() {
    need_nvcc
    builds "${PLACE[@]}" items=100003 block=96 chunks=7 streams=3 order=breadth
    has point.cu "ITEMS = 100003, UNIT = 96;"
    has point.cu "output_2 + 3 * offset_of(w), argument_2.device + 3 * offset_of(w), 3 * count_of(w) * sizeof(short)"
    builds "${STEP[@]}" 'steps=h2d(buffer=1) kernel d2h(buffer=1 host_memory=pageable) d2h'
    has point.cu "streams=2 --host-code"
}

test_exports_of_awkward_kernels_compile() {
    need_nvcc
    cp -r "$PROGRAMS/project" 'my project'
    builds 'file=my project/project.cu' 'include=my project/include' function=typed 'define=STREAMS=0 WORKERS=x' grid=2/SM shared=64KiB \
        'arguments=half -2.5, half[4096] 1, bfloat16 0x1p100, {char 3, double 0.25, {short -4, half 0.5}, int[10] 7}, {float 1, float 2}' \
        'other_function=total<int, 32>' 'other_arguments=int[32] index, null, int stream' other_grid=16x2 other_cluster=16
}

test_overloads_and_names_like_the_exports_own_compile() {
    need_nvcc
    cat >k.cu <<'END'
struct point { float x; };
struct Buffer { float x; };
__global__ void twin(Buffer *, point) {}
__global__ void twin(int) {}
cudaError_t both(cudaStream_t, float *) { return cudaSuccess; }
void both(cudaStream_t, int) {}
END
    builds file=k.cu 'function=twin(Buffer *, point)' 'arguments=float[4], {float 1}' shared=64KiB cooperative=1 \
        'other_function=both(cudaStream_t s, float *p)' 'other_arguments=float[4]'
}

test_a_file_is_taken_in_the_dialect_that_it_needs() {
    need_nvcc
    local lerp='__device__ float lerp(float a, float b, float t) { return a + t * (b - a); }'
    local concept='template <class T> concept small = sizeof(T) < 8; __device__ float half_of(small auto x) { return x / 2; }'
    printf '#include <vector>\n%s\n__global__ void k(float *x) { *x = lerp(*x, 1.f, .5f); }\n' "$lerp" >17.cu
    printf '%s\n__global__ void k(float *x) { *x = half_of(*x); }\n' "$concept" >20.cu
    for dialect in 17 20; do
        builds file=$dialect.cu 'arguments=float[1]' streams=2
        has point.cu "-std=c++$dialect"
        echo '__device__ int broken() { return missing; }' >>$dialect.cu
        exits 2 "$LAB" check file=$dialect.cu 'arguments=float[1]'
        equal "$(grep -o 'error: .*' err)" 'error: identifier "missing" is undefined'
    done
}

test_each_loop_is_exported() {
    need_nvcc
    ! nvcc --version 2>&1 | grep -q 'release 12\.[0-3],' || skip "WHILE nodes need CUDA 12.4"
    for control in sync batched mapped while unrolled persistent; do
        builds kind=loop control=$control
    done
    exits 0 "$FAKE" run loop passes=5 --out r --no-graphs
    has out "streamlab export kind=loop control=batched passes=5"
}

test_text_that_could_leave_its_place_is_not_exported() {
    for name in "a'b" 'a"b' 'a`b' $'a\nb' "a\\"; do
        exits 2 "$LAB" export "file=$name.cu" streams=1
        has err file quote
    done
    exits 2 "$LAB" export file=k.ptx streams=1
    has err .cu PTX
}
