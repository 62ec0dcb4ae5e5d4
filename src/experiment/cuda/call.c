#include "experiment/cuda/call.h"

#include "experiment/cuda/kernel.h"
#include "experiment/cuda/pool.h"

bool caller_open(Caller *caller, const Point *point, Error *error) {
    Call call = (Call)point->call;
    *caller =
        (Caller){call, .bytes = call_takes_bytes(call) ? (size_t)point->work.bytes : SYMBOL_BYTES};
    caller->stream = point->stream_kind == STREAM_PER_THREAD ? cudaStreamPerThread : NULL;
    Pool *host = &host_buffers[point->work.host_memory];
    unsigned flags =
        point->stream_kind == STREAM_NONBLOCKING ? cudaStreamNonBlocking : cudaStreamDefault;
    bool ok = pool_reserve(&device_buffers, caller->bytes, error) &&
              (!call_takes_host_memory(call) || pool_reserve(host, caller->bytes, error)) &&
              (!point_creates_streams(point) ||
               CUDA(cudaStreamCreateWithFlags(&caller->stream, flags))) &&
              CUDA(cudaEventCreate(&caller->event));
    caller->on_device = device_buffers.bytes;
    caller->on_host = host->bytes;
    return ok;
}

bool caller_close(Caller *caller, Error *error) {
    return (!caller->event || CUDA(cudaEventDestroy(caller->event))) &&
           (!caller->stream || caller->stream == cudaStreamPerThread ||
            CUDA(cudaStreamDestroy(caller->stream)));
}

static cudaError_t copy(const Caller *caller, Call call) {
    void *device = caller->on_device;
    void *host = caller->on_host;
    size_t bytes = caller->bytes;
    switch (call) {
    case CALL_UPLOAD:
        return cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    case CALL_DOWNLOAD:
        return cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost);
    case CALL_UPLOAD_ASYNC:
        return cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, caller->stream);
    case CALL_DOWNLOAD_ASYNC:
        return cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, caller->stream);
    case CALL_FROM_SYMBOL:
        return cudaMemcpyFromSymbol(host, probe_symbol, bytes, 0, cudaMemcpyDeviceToHost);
    default:
        return cudaMemcpyFromSymbolAsync(host, probe_symbol, bytes, 0, cudaMemcpyDeviceToHost,
                                         caller->stream);
    }
}

static cudaError_t make(Caller *caller, Call call) {
    switch (call) {
    case CALL_LAUNCH:
        return launch_probe(SMALLEST_PROBE, caller->on_device, caller->stream);
    case CALL_MEMSET:
        return cudaMemset(caller->on_device, 1, caller->bytes);
    case CALL_MEMSET_ASYNC:
        return cudaMemsetAsync(caller->on_device, 1, caller->bytes, caller->stream);
    case CALL_MALLOC:
        return cudaMalloc(&caller->allocation, caller->bytes);
    case CALL_FREE:
        return cudaFree(caller->allocation);
    case CALL_MALLOC_ASYNC:
        return cudaMallocAsync(&caller->allocation, caller->bytes, caller->stream);
    case CALL_FREE_ASYNC:
        return cudaFreeAsync(caller->allocation, caller->stream);
    case CALL_MALLOC_HOST:
        return cudaMallocHost(&caller->allocation, caller->bytes);
    case CALL_FREE_HOST:
        return cudaFreeHost(caller->allocation);
    case CALL_EVENT_RECORD:
        return cudaEventRecord(caller->event, caller->stream);
    case CALL_EVENT_QUERY:
        return unless_pending(cudaEventQuery(caller->event));
    case CALL_EVENT_SYNC:
        return cudaEventSynchronize(caller->event);
    case CALL_STREAM_WAIT:
        return cudaStreamWaitEvent(cudaStreamPerThread, caller->event, 0);
    case CALL_STREAM_QUERY:
        return unless_pending(cudaStreamQuery(caller->stream));
    case CALL_STREAM_SYNC:
        return cudaStreamSynchronize(caller->stream);
    default:
        return copy(caller, call);
    }
}

// In the list of calls, each that frees follows the one that allocates.
static bool frees(Call call) {
    return call == CALL_FREE || call == CALL_FREE_ASYNC || call == CALL_FREE_HOST;
}

cudaError_t caller_allocate(Caller *caller) {
    return frees(caller->call) ? make(caller, caller->call - 1) : cudaSuccess;
}

cudaError_t caller_record(Caller *caller) {
    bool needs_event = caller->call >= CALL_EVENT_QUERY && caller->call <= CALL_STREAM_WAIT;
    return needs_event ? make(caller, CALL_EVENT_RECORD) : cudaSuccess;
}

cudaError_t caller_call(Caller *caller) {
    return make(caller, caller->call);
}

cudaError_t caller_release(Caller *caller) {
    return frees(caller->call + 1) ? make(caller, caller->call + 1) : cudaSuccess;
}
