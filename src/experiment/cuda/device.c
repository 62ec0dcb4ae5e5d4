#include "experiment/cuda/device.h"

#include <math.h>

#include "base/text.h"
#include "experiment/cuda/check.h"

static Label version_text(int version) {
    return label("%d.%d", version / 1000, version % 1000 / 10);
}

static bool find_device(int index, int driver, Error *error) {
    if (driver == 0)
        return FAIL(error, "NVIDIA's driver is not installed (libcuda.so.1 was not found)");
    int count = 0;
    cudaError_t result = cudaGetDeviceCount(&count);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (result == cudaErrorInsufficientDriver)
        return FAIL(error, "the driver supports CUDA %s, and this build needs %s",
                    version_text(driver).text, version_text(CUDART_VERSION).text);
    if (result == cudaErrorNoDevice && visible)
        return FAIL(error, "CUDA finds no device with CUDA_VISIBLE_DEVICES='%s'", visible);
    if (!cuda_ok(result, "cudaGetDeviceCount", error))
        return false;
    return index < count ||
           FAIL(error, "there is no device %d: CUDA finds %d, numbered from 0", index, count);
}

// No call reports this; it is from the table of compute capabilities in NVIDIA's guide.
static int resident_kernel_limit(int major, int minor) {
    switch (major * 10 + minor) {
    case 53:
    case 62:
    case 72:
        return 16;
    case 50:
    case 52:
    case 61:
        return 32;
    default:
        return 128;
    }
}

static void name_driver(Device *device, int cuda_version) {
    Error ignored; // WSL and some containers do not show the kernel module
    char *release = file_read("/sys/module/nvidia/version", sizeof device->driver, NULL, &ignored);
    SET_TEXT(device->driver, "%s%sCUDA %s", release ? trim(release) : "", release ? ", " : "",
             version_text(cuda_version).text);
    free(release);
}

static bool describe(int index, Device *device, Error *error) {
    struct cudaDeviceProp facts;
    if (!CUDA(cudaGetDeviceProperties(&facts, index)))
        return false;
    *device = (Device){
        .sms = facts.multiProcessorCount,
        .threads_per_sm = facts.maxThreadsPerMultiProcessor,
        .blocks_per_sm = facts.maxBlocksPerMultiProcessor,
        .registers_per_sm = facts.regsPerMultiprocessor,
        .shared_per_sm = (int)facts.sharedMemPerMultiprocessor,
        .threads_per_block = facts.maxThreadsPerBlock,
        .shared_per_block = (int)facts.sharedMemPerBlockOptin,
        .shared_reserved = (int)facts.reservedSharedMemPerBlock,
        .resident_kernels = resident_kernel_limit(facts.major, facts.minor),
        .copy_engines = facts.asyncEngineCount,
        .l2_bytes = facts.l2CacheSize,
        .memory_bytes = (int64_t)facts.totalGlobalMem,
        .timer_step_us = NAN,
    };
    SET_TEXT(device->name, "%s", facts.name);
    SET_TEXT(device->compute_capability, "%d.%d", facts.major, facts.minor);
    SET_TEXT(device->toolkit, "%s", version_text(CUDART_VERSION).text);
    return true;
}

// Any failure comes again from device_open().
void device_start_driver(void) {
    int count = 0;
    cudaGetDeviceCount(&count);
}

bool device_open(int index, WaitPolicy wait, Device *device, Error *error) {
    static const unsigned schedules[] = {
        [WAIT_SPIN] = cudaDeviceScheduleSpin,
        [WAIT_YIELD] = cudaDeviceScheduleYield,
        [WAIT_BLOCK] = cudaDeviceScheduleBlockingSync,
    };
    int driver = 0;
    bool ok = CUDA(cudaDriverGetVersion(&driver)) && find_device(index, driver, error) &&
              CUDA(cudaInitDevice(index, schedules[wait], cudaInitDeviceFlagsAreValid)) &&
              CUDA(cudaSetDevice(index)) && describe(index, device, error);
    if (ok)
        name_driver(device, driver);
    return ok;
}
