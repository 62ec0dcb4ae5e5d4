// The program's buffers, by address. Each has a bit, by which work that is given it is known.
#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/memory.h"
#include "recording/cupti/callbacks.h"
#include "recording/python/python.h"

enum { MOST_BUFFERS = 1 << 16, BITS = 63, MOST_WORDS_SEARCHED = 128 };
enum { ARRAY_ALIGNMENT = 256 }; // of what PyTorch, CuPy and JAX cut from their blocks

typedef struct {
    uintptr_t start, end;
    uint64_t bit;
    Location location;
    bool copied[2];    // to, and from
    bool was_searched; // for pointers
} Buffer;

// In order of address. Device memory that was freed stays until another takes its place.
static Buffer buffers[MOST_BUFFERS];
static int buffer_count, serial;
static bool has_overflowed, cuts_arrays;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void allocations_lock(void) {
    pthread_mutex_lock(&lock);
}

void allocations_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static uint64_t new_bit(void) {
    return UINT64_C(1) << serial++ % BITS;
}

// The first that ends after the address.
static int place_of(uintptr_t address) {
    int first = 0;
    for (int end = buffer_count; first < end;) {
        int middle = (first + end) / 2;
        if (buffers[middle].end <= address)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static Buffer *find(uintptr_t word) {
    if (buffer_count == 0 || has_overflowed || word < buffers->start ||
        word >= buffers[buffer_count - 1].end)
        return NULL;
    Buffer *found = &buffers[place_of(word)];
    return found->start <= word ? found : NULL;
}

// Those from `first` up to `end` give way to it.
static void replace(int first, int end, Buffer buffer) {
    memmove(&buffers[first + 1], &buffers[end], (size_t)(buffer_count - end) * sizeof *buffers);
    buffer_count += first + 1 - end;
    buffers[first] = buffer;
}

// A framework cuts its arrays from large blocks, and only the pointers show where.
static Buffer *find_array(uintptr_t word) {
    Buffer *found = find(word);
    if (!found || !cuts_arrays || found->start == word || word % ARRAY_ALIGNMENT != 0 ||
        found->location != ON_DEVICE || buffer_count >= MOST_BUFFERS / 2)
        return found;
    int next = (int)(found - buffers) + 1;
    replace(next, next,
            (Buffer){.start = word, .end = found->end, .bit = new_bit(), .location = ON_DEVICE});
    found->end = word;
    return found + 1;
}

uint64_t buffer_at(uintptr_t word) {
    const Buffer *found = find_array(word);
    return !found ? 0 : found->location == PINNED ? found->bit | HOST_BUFFER_BIT : found->bit;
}

// A host buffer that is only ever read, or only ever written, cannot carry one job's results to
// another.
uint64_t buffer_copied(uintptr_t word, bool is_source) {
    Buffer *found = find_array(word);
    if (!found)
        return 0;
    found->copied[is_source] = true;
    return found->location == ON_DEVICE || found->copied[!is_source] ? found->bit : 0;
}

// A kernel that is given a table of pointers may use all that those point to, so the table takes on
// their bits. Only the start of its first upload is searched.
void buffer_uploaded(uintptr_t device, uintptr_t host, size_t size) {
    allocations_lock();
    Buffer *table = find(device);
    if (table && !table->was_searched) {
        table->was_searched = true;
        uintptr_t words[MOST_WORDS_SEARCHED];
        size_t count = MIN(size / sizeof *words, MOST_WORDS_SEARCHED);
        bool was_read = memory_read_own(host, words, count * sizeof *words);
        for (size_t i = 0; i < count && was_read; i++) {
            const Buffer *target = find(words[i]);
            table->bit |= target ? target->bit : 0;
        }
    }
    allocations_unlock();
}

Location location_of(uintptr_t address) {
    allocations_lock();
    const Buffer *found = find(address);
    Location location = found ? found->location : PAGEABLE;
    allocations_unlock();
    return location;
}

// Memory that is used again must still count as the same buffer. `bit` may be 0.
static void add(uintptr_t start, size_t size, Location location, uint64_t bit) {
    allocations_lock();
    int first = place_of(start);
    int end = first;
    for (; end < buffer_count && buffers[end].start < start + size; end++)
        bit |= buffers[end].bit;
    has_overflowed |= first == end && buffer_count == MOST_BUFFERS;
    if (!has_overflowed && size > 0)
        replace(first, end,
                (Buffer){start, start + size, bit ? bit : new_bit(), .location = location});
    allocations_unlock();
}

// Each of these calls starts with the same two arguments.
static void on_allocation(const CUpti_CallbackData *data) {
    const cuMemAlloc_v2_params *call = data->functionParams;
    add(*call->dptr, call->bytesize, strstr(data->functionName, "Host") ? PINNED : ON_DEVICE, 0);
}

static void on_pitched_allocation(const CUpti_CallbackData *data) {
    const cuMemAllocPitch_v2_params *call = data->functionParams;
    add(*call->dptr, *call->pPitch * call->Height, ON_DEVICE, 0);
}

static void on_registration(const CUpti_CallbackData *data) {
    const cuMemHostRegister_v2_params *call = data->functionParams;
    add((uintptr_t)call->p, call->bytesize, PINNED, 0);
}

// Kernels may know registered memory by another address.
static void on_device_pointer(const CUpti_CallbackData *data) {
    const cuMemHostGetDevicePointer_v2_params *call = data->functionParams;
    allocations_lock();
    const Buffer *found = *call->pdptr == (uintptr_t)call->p ? NULL : find((uintptr_t)call->p);
    Buffer host = found ? *found : (Buffer){0};
    allocations_unlock();
    if (found)
        add(*call->pdptr, host.end - (uintptr_t)call->p, ON_DEVICE, host.bit);
}

// Another process's memory comes with no size.
static void on_shared_memory(const CUpti_CallbackData *data) {
    CUresult (*range_of)(CUdeviceptr * base, size_t * size, CUdeviceptr pointer) =
        library_optional("libcuda.so.1", "cuMemGetAddressRange_v2");
    CUdeviceptr base = 0;
    size_t size = 0;
    if (range_of &&
        range_of(&base, &size, **(CUdeviceptr *const *)data->functionParams) == CUDA_SUCCESS)
        add(base, size, ON_DEVICE, 0);
}

static void on_host_free(const CUpti_CallbackData *data) {
    allocations_lock();
    Buffer *found = find(*(const uintptr_t *)data->functionParams);
    if (found)
        found->location = PAGEABLE;
    allocations_unlock();
}

static atomic_uint unloadings;

unsigned unloadings_so_far(void) {
    return unloadings;
}

static void on_unloading(const CUpti_CallbackData *data) {
    (void)data;
    unloadings++;
}

typedef void Handler(const CUpti_CallbackData *data);
static Handler *handlers[MOST_CALLBACKS];

bool allocations_expect(CUpti_CallbackId id, const char *name) {
    static const struct {
        const char *name;
        Handler *handle;
    } watched[] = {{"cuMemAlloc_v2", on_allocation},
                   {"cuMemAllocManaged", on_allocation},
                   {"cuMemAllocAsync", on_allocation},
                   {"cuMemAllocFromPoolAsync", on_allocation},
                   {"cuMemAddressReserve", on_allocation},
                   {"cuMemHostAlloc", on_allocation},
                   {"cuMemAllocHost_v2", on_allocation},
                   {"cuMemAllocPitch_v2", on_pitched_allocation},
                   {"cuMemHostRegister", on_registration},
                   {"cuMemHostGetDevicePointer_v2", on_device_pointer},
                   {"cuIpcOpenMemHandle", on_shared_memory},
                   {"cuMemPoolImportPointer", on_shared_memory},
                   {"cuMemFreeHost", on_host_free},
                   {"cuMemHostUnregister", on_host_free},
                   {"cuModuleUnload", on_unloading},
                   {"cuLibraryUnload", on_unloading},
                   {"cuCtxDestroy", on_unloading},
                   {"cuDevicePrimaryCtxReset", on_unloading},
                   {"cuDevicePrimaryCtxRelease", on_unloading}};
    for (int row = 0; row < COUNT_OF(watched); row++)
        if (is_form_of(name, watched[row].name))
            handlers[id] = watched[row].handle;
    return handlers[id] != NULL;
}

void allocations_start(void) {
    cuts_arrays = python_of_this_process().minor_version != 0;
}

void allocations_take(CUpti_CallbackId id, const CUpti_CallbackData *data) {
    if (handlers[id] && has_succeeded(data))
        handlers[id](data);
}
