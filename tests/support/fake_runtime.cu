// Stands in for the CUDA runtime, so that an exported program can run with no GPU. It prints the
// first sample's calls on stderr, in the words of `check --plan`, with their details after a colon.
// Compile it as plain C++: nvcc declares the runtime's internal functions in other ways.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <cuda.h>
#include <cuda_runtime_api.h>

using std::string;
using std::to_string;

struct CUstream_st {
    int number;
    string facts;
};

struct CUevent_st {
    int number;
    bool timed;
    double clock_ms;
};

struct CUgreenCtx_st {
    unsigned sms;
};

namespace {

constexpr int SMS = 100;
constexpr double PASS_MS = 1e-5;

struct State {
    std::recursive_mutex lock;
    std::map<const void *, string> kernel_names;
    std::map<void *, bool> allocations;
    std::vector<std::function<void()>> graph;
    std::vector<string> calls;
    cudaStream_t join = nullptr; // the latest to be created
    int streams = 0, events = 0;
    bool capturing = false, printed = false;
    double clock_ms = 0;
};

// Kernels are registered before other files' globals are sure to exist.
State &state() {
    static auto *only = new State;
    return *only;
}

#define LOCKED const std::lock_guard<std::recursive_mutex> guard(state().lock)

thread_local cudaLaunchConfig_t pushed;

string name_of(cudaStream_t stream) {
    if (stream == nullptr || stream == cudaStreamLegacy)
        return "@default";
    if (stream == cudaStreamPerThread)
        return "@0";
    return stream == state().join ? "@join" : "@" + to_string(stream->number);
}

cudaError_t note(const string &call, cudaStream_t stream, const string &details = "") {
    LOCKED;
    state().calls.push_back(call + " " + name_of(stream) + ": " + details);
    return cudaSuccess;
}

void perform(const std::function<void()> &effect) {
    LOCKED;
    if (state().capturing)
        state().graph.push_back(effect);
    else
        effect();
}

// A sample, or its capture, is the first run of calls to put more than a copy in the join stream.
void end_run_of_calls() {
    bool is_sample = false;
    for (const string &call : state().calls)
        is_sample |= call.find("@join") != string::npos && (call[0] == 'w' || call[0] == 'k');
    for (size_t i = 0; is_sample && !state().printed && i < state().calls.size(); i++)
        fprintf(stderr, "%s\n", state().calls[i].c_str());
    state().printed |= is_sample;
    state().calls.clear();
}

// The mangled name gives the parameters: x for each amount, and i for a fused kernel's blocks.
cudaError_t launch(const cudaLaunchConfig_t &config, const void *function, void **arguments) {
    LOCKED;
    const string &name = state().kernel_names[function];
    if (name.find("gate_kernel") != string::npos) {
        (*(char **)arguments[0])[128] = 1; // it has been reached
        return note("gate", config.stream);
    }
    bool is_data = name.find("data_kernel") != string::npos;
    bool has_lead = name.find("Pjxx") != string::npos;
    bool is_fused = name.find("xi") != string::npos;
    long long amount = *(long long *)arguments[is_data ? 3 : 1];
    unsigned *results = *(unsigned **)arguments[0];
    unsigned count = is_fused ? config.gridDim.x / *(int *)arguments[2 + has_lead] : 1;
    perform([=] { memset(results, 1, count * sizeof *results); });
    state().clock_ms += (double)amount * PASS_MS;
    bool is_created = (uintptr_t)config.stream > (uintptr_t)cudaStreamPerThread;
    return note("kernel", config.stream,
                to_string(config.gridDim.x) + "x" + to_string(config.blockDim.x) + " shared=" +
                    to_string(config.dynamicSmemBytes) + " amount=" + to_string(amount) +
                    (has_lead ? " lead=" + to_string(*(long long *)arguments[2]) : "") +
                    (config.numAttrs ? " early" : "") + (is_created ? config.stream->facts : ""));
}

cudaError_t allocate(void **memory, size_t bytes) {
    LOCKED;
    state().allocations[ *memory = malloc(bytes)] = true;
    return cudaSuccess;
}

cudaError_t release(void *memory) {
    LOCKED;
    if (!state().allocations.erase(memory))
        return cudaErrorInvalidValue;
    free(memory);
    return cudaSuccess;
}

cudaError_t create(cudaStream_t *stream, unsigned flags, int priority, const string &facts = "") {
    *stream = state().join =
        new CUstream_st{state().streams++,
                        (flags ? " nonblocking" : "") + string(priority ? " urgent" : "") + facts};
    state().calls.clear();
    return cudaSuccess;
}

#if CUDA_VERSION >= 12050
int get_sms(int, CUdevResource *whole, int) {
    whole->sm.smCount = SMS;
    return 0;
}

int split_sms(CUdevResource *part, unsigned *, const CUdevResource *whole, CUdevResource *rest,
              unsigned, unsigned count) {
    part->sm.smCount = count;
    rest->sm.smCount = whole->sm.smCount - count;
    return 0;
}

int describe_sms(CUdevResource **description, CUdevResource *part, unsigned) {
    *description = part;
    return 0;
}

int create_context(CUgreenCtx *context, const CUdevResource *description, int, unsigned) {
    *context = new CUgreenCtx_st{description->sm.smCount};
    return 0;
}

int create_in_context(cudaStream_t *stream, CUgreenCtx context, unsigned flags, int priority) {
    return create(stream, flags, priority, " sms=" + to_string(context->sms));
}
#endif

bool must_fail(const char *call) {
    const char *chosen = getenv("FAIL");
    return chosen && strcmp(chosen, call) == 0;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they change between releases
// A call of the runtime, whose body gives its status. FAIL in the environment names one to fail.
#define CALL(name, parameters, ...)  \
    cudaError_t name parameters {    \
        LOCKED;                      \
        if (must_fail(#name))        \
            return cudaErrorUnknown; \
        __VA_ARGS__;                 \
        return cudaSuccess;          \
    }

// clang-format off
extern "C" {
void **__cudaRegisterFatBinary(void *) { return nullptr; }
void __cudaRegisterFatBinaryEnd(void **) {}
void __cudaUnregisterFatBinary(void **) {}
char __cudaInitModule(void **) { return 1; }
void __cudaRegisterFunction(void **, const char *function, char *name) { state().kernel_names[function] = name; }
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
    pushed = {grid, block, shared, stream, nullptr, 0};
    return 0;
}
const char *cudaGetErrorString(cudaError_t) { return "a fake failure"; }

CALL(__cudaPopCallConfiguration, (), )
CALL(__cudaGetKernel, (const void **kernel, const void *function), *kernel = function)
CALL(__cudaLaunchKernel, (const void *kernel, dim3, dim3, void **arguments), launch(pushed, kernel, arguments))
CALL(cudaLaunchKernel, (const void *kernel, dim3, dim3, void **arguments, size_t, cudaStream_t), launch(pushed, kernel, arguments))
CALL(cudaLaunchKernelExC, (const cudaLaunchConfig_t *config, const void *kernel, void **arguments), launch(*config, kernel, arguments))
CALL(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t, void *), note("hostfn", stream))
CALL(cudaGetLastError, (), )
CALL(cudaInitDevice, (int, unsigned, unsigned), fprintf(stderr, "# started with %s connections\n", getenv("CUDA_DEVICE_MAX_CONNECTIONS")))
CALL(cudaSetDevice, (int), )
CALL(cudaDeviceSynchronize, (), )
CALL(cudaDeviceGetAttribute, (int *value, cudaDeviceAttr, int), *value = SMS)
CALL(cudaDeviceGetStreamPriorityRange, (int *least, int *greatest), *least = 0, *greatest = -5)
CALL(cudaFuncGetAttributes, (cudaFuncAttributes *, const void *), )
CALL(cudaFuncSetAttribute, (const void *, cudaFuncAttribute, int), )

CALL(cudaStreamCreateWithFlags, (cudaStream_t *stream, unsigned flags), create(stream, flags, 0))
CALL(cudaStreamCreateWithPriority, (cudaStream_t *stream, unsigned flags, int priority), create(stream, flags, priority))
CALL(cudaStreamDestroy, (cudaStream_t stream), delete stream)
CALL(cudaStreamQuery, (cudaStream_t stream), if (stream != state().join) note("query", stream))
CALL(cudaStreamSynchronize, (cudaStream_t stream), if (stream == state().join) end_run_of_calls(); else note("sync", stream))
CALL(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned), note("wait e" + to_string(event->number), stream))

CALL(cudaEventCreateWithFlags, (cudaEvent_t *event, unsigned flags), *event = new CUevent_st{state().events++, flags == 0, -1})
CALL(cudaEventCreate, (cudaEvent_t *event), cudaEventCreateWithFlags(event, 0))
CALL(cudaEventDestroy, (cudaEvent_t event), delete event)
CALL(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), event->clock_ms = state().clock_ms,
     note(event->timed ? "event" : "record e" + to_string(event->number), stream))
CALL(cudaEventRecordWithFlags, (cudaEvent_t event, cudaStream_t stream, unsigned), cudaEventRecord(event, stream))
CALL(cudaEventSynchronize, (cudaEvent_t), )
CALL(cudaEventElapsedTime, (float *ms, cudaEvent_t start, cudaEvent_t end),
     if (start->clock_ms < 0 || end->clock_ms < 0) return cudaErrorInvalidResourceHandle;
     *ms = (float)(end->clock_ms - start->clock_ms))

CALL(cudaHostAlloc, (void **memory, size_t bytes, unsigned), allocate(memory, bytes))
CALL(cudaMalloc, (void **memory, size_t bytes), allocate(memory, bytes), note("malloc", nullptr, to_string(bytes)))
CALL(cudaMallocAsync, (void **memory, size_t bytes, cudaStream_t stream), allocate(memory, bytes), note("malloc_async", stream, to_string(bytes)))
CALL(cudaFree, (void *memory), note("free", nullptr); return release(memory))
CALL(cudaFreeAsync, (void *memory, cudaStream_t stream), note("free_async", stream); return release(memory))
CALL(cudaMemPoolCreate, (cudaMemPool_t *, const cudaMemPoolProps *), )
CALL(cudaMemPoolDestroy, (cudaMemPool_t), )
CALL(cudaMemPoolSetAttribute, (cudaMemPool_t, cudaMemPoolAttr, void *), )
CALL(cudaDeviceSetMemPool, (int, cudaMemPool_t), )
CALL(cudaMemset, (void *memory, int value, size_t bytes), memset(memory, value, bytes))
CALL(cudaMemsetAsync, (void *memory, int value, size_t bytes, cudaStream_t stream), memset(memory, value, bytes), note("memset", stream, to_string(bytes)))
CALL(cudaMemcpyAsync, (void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream),
     perform([=] { memcpy(to, from, bytes); }),
     note(kind == cudaMemcpyHostToDevice ? "h2d" : stream == state().join ? "result" : "d2h", stream, to_string(bytes)))

CALL(cudaStreamBeginCapture, (cudaStream_t, cudaStreamCaptureMode), state().graph.clear(), state().capturing = true)
CALL(cudaStreamEndCapture, (cudaStream_t, cudaGraph_t *), state().capturing = false)
CALL(cudaGraphInstantiate, (cudaGraphExec_t *, cudaGraph_t, unsigned long long), )
CALL(cudaGraphUpload, (cudaGraphExec_t, cudaStream_t), )
CALL(cudaGraphLaunch, (cudaGraphExec_t, cudaStream_t), for (auto &effect : state().graph) effect())
CALL(cudaGraphDestroy, (cudaGraph_t), )
CALL(cudaGraphExecDestroy, (cudaGraphExec_t), )

#if CUDA_VERSION >= 12050
CALL(cudaGetDriverEntryPointByVersion, (const char *name, void **function, unsigned, unsigned long long, cudaDriverEntryPointQueryResult *),
     *function = std::map<string, void *>{
         {"cuDeviceGetDevResource", (void *)get_sms}, {"cuDevSmResourceSplitByCount", (void *)split_sms},
         {"cuDevResourceGenerateDesc", (void *)describe_sms}, {"cuGreenCtxCreate", (void *)create_context},
         {"cuGreenCtxStreamCreate", (void *)create_in_context}}[name])
#endif
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
