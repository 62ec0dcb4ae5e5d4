#include "experiment/cuda/streams.h"

#include <cuda.h>

#include "base/alloc.h"
#include "base/library.h"

#if CUDA_VERSION >= 12050

// clang-format off
#define FUNCTIONS(X) \
    X(cuDeviceGetDevResource) X(cuDevSmResourceSplitByCount) X(cuDevResourceGenerateDesc) \
    X(cuGreenCtxCreate) X(cuGreenCtxStreamCreate)
// clang-format on

static struct { FUNCTIONS(AS_MEMBER) } driver;

// Two green contexts that share the device between them. They last as long as the process.
typedef struct {
    int sms;
    CUgreenCtx apart, rest;
} Partition;

static Partition *partitions;
static int partition_count;

static const Partition *find_partition(int sms) {
    for (int i = 0; i < partition_count; i++)
        if (partitions[i].sms == sms)
            return &partitions[i];
    return NULL;
}

static bool context_for(CUdevResource *sms, int device, CUgreenCtx *context, Error *error) {
    CUdevResourceDesc description = NULL;
    return DRIVER(cuDevResourceGenerateDesc(&description, sms, 1)) &&
           DRIVER(cuGreenCtxCreate(context, description, device, CU_GREEN_CTX_DEFAULT_STREAM));
}

bool partition_prepare(int sms, Error *error) {
    if (find_partition(sms))
        return true;
    if (!library_load("libcuda.so.1", (const char *[]){FUNCTIONS(AS_NAME) NULL}, &driver, error))
        return FAIL_IN(error, "a partition needs a driver for CUDA 12.5 or later");
    int device = 0;
    unsigned groups = 1;
    CUdevResource whole = {0};
    CUdevResource apart = {0};
    CUdevResource rest = {0};
    Partition partition = {.sms = sms};
    if (!CUDA(cudaGetDevice(&device)) ||
        !DRIVER(cuDeviceGetDevResource(device, &whole, CU_DEV_RESOURCE_TYPE_SM)) ||
        !DRIVER(cuDevSmResourceSplitByCount(&apart, &groups, &whole, &rest, 0, (unsigned)sms)))
        return FAIL_IN(error, "this device cannot set %d SMs apart", sms);
    if (groups == 0 || (int)apart.sm.smCount != sms || rest.sm.smCount == 0)
        return FAIL(error, "this device cannot set exactly %d SMs apart and leave some", sms);
    if (!context_for(&apart, device, &partition.apart, error) ||
        !context_for(&rest, device, &partition.rest, error))
        return false;
    PUSH(partitions, partition_count, partition);
    return true;
}

static bool create_in_partition(int sms, int priority, cudaStream_t *stream, Error *error) {
    if (!partition_prepare(abs(sms), error))
        return false;
    const Partition *partition = find_partition(abs(sms));
    return DRIVER(cuGreenCtxStreamCreate(stream, sms > 0 ? partition->apart : partition->rest,
                                         CU_STREAM_NON_BLOCKING, priority));
}

#else

bool partition_prepare(int sms, Error *error) {
    return FAIL(error, "a partition of %d SMs needs a build with CUDA 12.5 or later", sms);
}

static bool create_in_partition(int sms, int priority, cudaStream_t *stream, Error *error) {
    (void)priority;
    (void)stream;
    return partition_prepare(abs(sms), error);
}

#endif

bool stream_create(const Stream *wanted, cudaStream_t *stream, Error *error) {
    int least = 0;
    int priority = 0;
    if (wanted->priority < 0 && !CUDA(cudaDeviceGetStreamPriorityRange(&least, &priority)))
        return false;
    if (wanted->sms != 0)
        return create_in_partition(wanted->sms, priority, stream, error);
    return CUDA(cudaStreamCreateWithPriority(
        stream, wanted->kind == STREAM_NONBLOCKING ? cudaStreamNonBlocking : cudaStreamDefault,
        priority));
}
