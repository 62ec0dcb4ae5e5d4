#include "experiment/measure/presence.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/units.h"

enum { DRIVER_IS_A_STUB = 34, DRIVER_FINDS_NO_DEVICE = 100 }; // cuInit's answers

// NVIDIA's vendor number, with the base class of display controllers.
static bool is_nvidia_gpu(const char *modalias) {
    Error unreadable;
    char *text = file_read(modalias, KIB, NULL, &unreadable);
    bool is_gpu = text && strstr(text, "v000010DE") && strstr(text, "bc03");
    free(text);
    return is_gpu;
}

static bool is_on_the_bus(void) {
    glob_t devices;
    bool found = false;
    if (glob("/sys/bus/pci/devices/*/modalias", 0, NULL, &devices) != 0)
        return false;
    for (size_t i = 0; !found && i < devices.gl_pathc; i++)
        found = is_nvidia_gpu(devices.gl_pathv[i]);
    globfree(&devices);
    return found;
}

// WSL, sandboxes and built-in GPUs show no bus.
static bool is_known_to_the_driver(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    int (*start)(unsigned) = driver ? (int (*)(unsigned))dlsym(driver, "cuInit") : NULL;
    int answer = start ? start(0) : DRIVER_FINDS_NO_DEVICE;
    return answer != DRIVER_FINDS_NO_DEVICE && answer != DRIVER_IS_A_STUB;
}

bool gpu_is_present(void) {
    return is_on_the_bus() || is_known_to_the_driver();
}
