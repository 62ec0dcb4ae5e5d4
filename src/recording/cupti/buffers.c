// Which buffers a kernel's arguments point into, or a copy's or memset's. Any aligned word of the
// arguments counts, so a pointer within a struct is found too.
#include "base/alloc.h"
#include "base/text.h"
#include "recording/cupti/callbacks.h"

enum { MOST_ARGUMENTS = 64, KERNELS_KEPT = 1024 };

typedef struct {
    const void *kernel;
    unsigned unloadings; // before it was asked for
    int count;           // NONE if they are not known
    uint16_t sizes[MOST_ARGUMENTS];
} Signature;

// The runtime launches by a CUkernel, and others by a CUfunction. Drivers before 12.4 have neither.
static CUresult (*askers[2])(const void *kernel, size_t index, size_t *offset, size_t *size);

void buffers_start(void) {
    askers[0] = library_optional("libcuda.so.1", "cuFuncGetParamInfo");
    askers[1] = library_optional("libcuda.so.1", "cuKernelGetParamInfo");
}

static Signature signature_of(const void *kernel) {
    Signature signature = {.kernel = kernel, .unloadings = unloadings_so_far()};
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

static Signature signatures[KERNELS_KEPT]; // under the allocations' lock

// Takes the lock, and gives it up while it asks the driver.
static const Signature *lock_signature(const void *kernel) {
    Signature *kept = &signatures[scrambled((uintptr_t)kernel) % KERNELS_KEPT];
    allocations_lock();
    if (kept->kernel != kernel || kept->unloadings != unloadings_so_far()) {
        allocations_unlock();
        Signature signature = signature_of(kernel);
        allocations_lock();
        *kept = signature;
    }
    return kept;
}

static void unlock_and_put(const CUpti_CallbackData *data, uint64_t bits) {
    allocations_unlock();
    if (bits)
        callback_sink(
            (Record){.amount = (int64_t)bits, data->correlationId, .kind = RECORD_BUFFERS}, NULL);
}

typedef struct {
    uint64_t bits;
    uint64_t numbers, pointers, structs; // for the digest
} Scan;

static void scan_word(Scan *scan, uintptr_t word, bool is_alone) {
    uint64_t bit = word ? buffer_at(word) : 0;
    scan->bits |= bit;
    if (bit)
        scan->pointers = scan->pointers * 1000003 + word;
    else if (is_alone)
        scan->numbers = (scan->numbers * 251 + word % DIGEST_PRIME) % DIGEST_PRIME;
    else
        scan->structs = scan->structs * 1000003 + word;
}

// A single byte is no number, since an empty struct, such as a lambda, is passed as one of garbage.
static void scan_argument(Scan *scan, const char *bytes, size_t size) {
    uintptr_t word = 0;
    size_t at = 0;
    for (; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        scan_word(scan, word, size == sizeof word);
    }
    word = 0;
    if (at < size && memcpy(&word, bytes + at, size - at))
        scan_word(scan, word, at == 0 && size > 1);
}

static uint16_t shortened(uint64_t digest) {
    return (uint16_t)(scrambled(digest) % UINT16_MAX + 1);
}

static Digest scan_kernel(const CUpti_CallbackData *data, const void *kernel, void **arguments) {
    const Signature *signature = lock_signature(kernel);
    bool is_known = arguments ? signature->count > 0 : signature->count == 0 && askers[0];
    Scan scan = {0};
    for (int i = 0; arguments && i < signature->count; i++)
        scan_argument(&scan, arguments[i], signature->sizes[i]);
    unlock_and_put(data, scan.bits);
    if (!is_known)
        return (Digest){0};
    return (Digest){.numbers = (uint16_t)(scan.numbers + 1),
                    .pointers = shortened(scan.pointers),
                    .structs = shortened(scan.structs)};
}

static Digest on_launch(const CUpti_CallbackData *data) {
    const cuLaunchKernel_params *launch = data->functionParams;
    return scan_kernel(data, launch->f, launch->kernelParams);
}

static Digest on_extended_launch(const CUpti_CallbackData *data) {
    const cuLaunchKernelEx_params *launch = data->functionParams;
    return scan_kernel(data, launch->f, launch->kernelParams);
}

// Its first two arguments are where to and where from.
static Digest on_copy(const CUpti_CallbackData *data) {
    const uintptr_t *sides = data->functionParams;
    allocations_lock();
    uint64_t bits = buffer_copied(sides[0], false);
    unlock_and_put(data, bits | buffer_copied(sides[1], true));
    return (Digest){0};
}

static Digest on_memset(const CUpti_CallbackData *data) {
    allocations_lock();
    unlock_and_put(data, buffer_copied(*(const uintptr_t *)data->functionParams, false));
    return (Digest){0};
}

typedef Digest Handler(const CUpti_CallbackData *data);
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
                   {"cuMemsetD8Async", on_memset},
                   {"cuMemsetD32Async", on_memset}};
    for (int row = 0; row < COUNT_OF(watched); row++)
        if (is_form_of(name, watched[row].name))
            handlers[id] = watched[row].handle;
}

void buffers_take(CUpti_CallbackId id, const CUpti_CallbackData *data, Digest *digest) {
    if (handlers[id] && has_succeeded(data))
        *digest = handlers[id](data);
}
