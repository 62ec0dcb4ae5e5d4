// Which allocations a kernel's arguments point into, or a copy's or memset's. Any aligned word of
// the arguments counts, so a pointer within a struct is found too.
#include <pthread.h>

#include "base/alloc.h"
#include "base/text.h"
#include "recording/cupti/callbacks.h"

enum { MOST_ALLOCATIONS = 1 << 16, MOST_ARGUMENTS = 64, KERNELS_KEPT = 1024, BITS = 63 };

typedef struct {
    uintptr_t start, end;
    uint64_t bit;
    bool on_host;
    bool copied[2]; // to, and from
} Allocation;

// In order of address. One that was freed stays until another takes its place.
static Allocation allocations[MOST_ALLOCATIONS];
static int allocation_count, serial;
static bool has_overflowed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// The first that ends after the address.
static int place_of(uintptr_t address) {
    int first = 0;
    for (int end = allocation_count; first < end;) {
        int middle = (first + end) / 2;
        if (allocations[middle].end <= address)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void add_allocation(uintptr_t start, size_t size, bool on_host) {
    pthread_mutex_lock(&lock);
    int first = place_of(start);
    int end = first;
    while (end < allocation_count && allocations[end].start < start + size)
        end++;
    has_overflowed |= first == end && allocation_count == MOST_ALLOCATIONS;
    if (!has_overflowed && size > 0) {
        // Memory that is used again must still count as the same buffer.
        uint64_t bit = first == end ? UINT64_C(1) << serial++ % BITS : 0;
        for (int i = first; i < end; i++)
            bit |= allocations[i].bit;
        memmove(&allocations[first + 1], &allocations[end],
                (size_t)(allocation_count - end) * sizeof *allocations);
        allocation_count += first + 1 - end;
        allocations[first] = (Allocation){start, start + size, bit, .on_host = on_host};
    }
    pthread_mutex_unlock(&lock);
}

// The allocation that a word points into, or NULL. Hold the lock.
static Allocation *pointed_to(const void *bytes) {
    uintptr_t word = 0;
    memcpy(&word, bytes, sizeof word);
    if (allocation_count == 0 || word < allocations->start ||
        word >= allocations[allocation_count - 1].end)
        return NULL;
    Allocation *found = &allocations[place_of(word)];
    return found->start <= word ? found : NULL;
}

typedef struct {
    const void *kernel;
    int count; // NONE if they are not known
    uint16_t sizes[MOST_ARGUMENTS];
} Signature;

// The runtime launches by a CUkernel, and others by a CUfunction. Drivers before 12.4 have neither.
static CUresult (*askers[2])(const void *kernel, size_t index, size_t *offset, size_t *size);

void buffers_start(void) {
    askers[0] = library_optional("libcuda.so.1", "cuFuncGetParamInfo");
    askers[1] = library_optional("libcuda.so.1", "cuKernelGetParamInfo");
}

static Signature signature_of(const void *kernel) {
    Signature signature = {kernel, .count = 0};
    for (int i = 0; i < COUNT_OF(askers) && askers[i] && signature.count == 0; i++) {
        size_t offset = 0;
        size_t size = 0;
        while (signature.count < MOST_ARGUMENTS &&
               askers[i](kernel, (size_t)signature.count, &offset, &size) == CUDA_SUCCESS)
            signature.sizes[signature.count++] = (uint16_t)size;
    }
    signature.count = signature.count == MOST_ARGUMENTS ? NONE : signature.count;
    return signature;
}

static Signature signatures[KERNELS_KEPT];

// An address can serve another kernel once its module is gone.
static uint64_t forget_kernels(const CUpti_CallbackData *data) {
    (void)data;
    pthread_mutex_lock(&lock);
    memset(signatures, 0, sizeof signatures);
    pthread_mutex_unlock(&lock);
    return 0;
}

// Takes the lock, and gives it up while it asks the driver.
static const Signature *lock_signature(const void *kernel) {
    Signature *kept =
        &signatures[(uintptr_t)kernel * UINT64_C(0x9E3779B97F4A7C15) >> 40 & (KERNELS_KEPT - 1)];
    pthread_mutex_lock(&lock);
    if (kept->kernel != kernel) {
        pthread_mutex_unlock(&lock);
        Signature signature = signature_of(kernel);
        pthread_mutex_lock(&lock);
        *kept = signature;
    }
    return kept;
}

static void unlock_and_put(const CUpti_CallbackData *data, uint64_t bits) {
    bool is_known = bits != 0 && !has_overflowed;
    pthread_mutex_unlock(&lock);
    if (is_known)
        callback_sink(
            (Record){.amount = (int64_t)bits, data->correlationId, .kind = RECORD_BUFFERS}, NULL);
}

static uint64_t scan_kernel(const CUpti_CallbackData *data, const void *kernel, void **arguments) {
    const Signature *signature = lock_signature(kernel);
    uint64_t bits = 0;
    for (int i = 0; arguments && i < signature->count; i++)
        for (size_t at = 0; at + sizeof(uintptr_t) <= signature->sizes[i];
             at += sizeof(uintptr_t)) {
            const Allocation *found = pointed_to((const char *)arguments[i] + at);
            bits |= found ? found->bit : 0;
        }
    unlock_and_put(data, bits);
    return (uintptr_t)kernel;
}

static uint64_t on_launch(const CUpti_CallbackData *data) {
    const cuLaunchKernel_params *launch = data->functionParams;
    return scan_kernel(data, launch->f, launch->kernelParams) + launch->gridDimX;
}

static uint64_t on_extended_launch(const CUpti_CallbackData *data) {
    const cuLaunchKernelEx_params *launch = data->functionParams;
    return scan_kernel(data, launch->f, launch->kernelParams) + launch->config->gridDimX;
}

// Its first two arguments are where to and where from. A host buffer that is only ever read, or
// only ever written, cannot carry one job's results to another.
static uint64_t on_copy(const CUpti_CallbackData *data) {
    pthread_mutex_lock(&lock);
    uint64_t bits = 0;
    for (size_t side = 0; side < 2; side++) {
        Allocation *found =
            pointed_to((const char *)data->functionParams + side * sizeof(uintptr_t));
        if (!found)
            continue;
        found->copied[side] = true;
        bits |= !found->on_host || found->copied[!side] ? found->bit : 0;
    }
    unlock_and_put(data, bits);
    return 0;
}

// Each of these calls starts with the same two arguments.
static uint64_t on_allocation(const CUpti_CallbackData *data) {
    const cuMemAlloc_v2_params *call = data->functionParams;
    add_allocation(*call->dptr, call->bytesize, strstr(data->functionName, "Host") != NULL);
    return 0;
}

static uint64_t on_pitched_allocation(const CUpti_CallbackData *data) {
    const cuMemAllocPitch_v2_params *call = data->functionParams;
    add_allocation(*call->dptr, *call->pPitch * call->Height, false);
    return 0;
}

typedef uint64_t Handler(const CUpti_CallbackData *data);
static Handler *handlers[MOST_CALLBACKS];

void buffers_expect(CUpti_CallbackId id, const char *name) {
    static const struct {
        const char *name;
        Handler *handle;
    } watched[] = {{"cuLaunchKernel", on_launch},
                   {"cuLaunchCooperativeKernel", on_launch},
                   {"cuLaunchKernelEx", on_extended_launch},
                   {"cuMemcpyAsync", on_copy},
                   {"cuMemcpyHtoDAsync_v2", on_copy},
                   {"cuMemcpyDtoHAsync_v2", on_copy},
                   {"cuMemcpyDtoDAsync_v2", on_copy},
                   {"cuMemsetD8Async", on_copy},
                   {"cuMemsetD32Async", on_copy},
                   {"cuMemAlloc_v2", on_allocation},
                   {"cuMemAllocManaged", on_allocation},
                   {"cuMemAllocAsync", on_allocation},
                   {"cuMemAllocFromPoolAsync", on_allocation},
                   {"cuMemAddressReserve", on_allocation},
                   {"cuMemHostAlloc", on_allocation},
                   {"cuMemAllocHost_v2", on_allocation},
                   {"cuMemAllocPitch_v2", on_pitched_allocation},
                   {"cuModuleUnload", forget_kernels},
                   {"cuLibraryUnload", forget_kernels},
                   {"cuCtxDestroy", forget_kernels},
                   {"cuDevicePrimaryCtxReset", forget_kernels},
                   {"cuDevicePrimaryCtxRelease", forget_kernels}};
    for (int row = 0; row < COUNT_OF(watched); row++)
        handlers[id] = is_form_of(name, watched[row].name) ? watched[row].handle : handlers[id];
}

uint64_t buffers_take(CUpti_CallbackId id, const CUpti_CallbackData *data) {
    return handlers[id] && *(const CUresult *)data->functionReturnValue == CUDA_SUCCESS
               ? handlers[id](data)
               : 0;
}
