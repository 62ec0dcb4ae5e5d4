#include "recording/evidence/watch.h"

#include <linux/hw_breakpoint.h>
#include <sys/ioctl.h>

#include "base/perf.h"

enum { WIDEST = 8 };

static int open_watchpoint(uintptr_t address, size_t width) {
    int file = perf_open((struct perf_event_attr){.type = PERF_TYPE_BREAKPOINT,
                                                  .bp_type = HW_BREAKPOINT_RW,
                                                  .bp_addr = address,
                                                  .bp_len = width,
                                                  .sample_period = 1,
                                                  .disabled = 1,
                                                  .exclude_kernel = 1,
                                                  .exclude_hv = 1},
                         0);
    if (file < 0 || ioctl(file, PERF_EVENT_IOC_REFRESH, 1) == 0)
        return file;
    close(file);
    return -1;
}

Watch watch_open(uintptr_t address, size_t size) {
    Watch watch = {0};
    size_t width = WIDEST;
    while ((address | size) % width != 0)
        width /= 2;
    size_t words = size / width;
    int wanted = words < WATCHPOINTS ? (int)words : WATCHPOINTS;
    for (; watch.count < wanted; watch.count++) {
        size_t word = wanted > 1 ? (words - 1) * (size_t)watch.count / (size_t)(wanted - 1) : 0;
        watch.files[watch.count] = open_watchpoint(address + word * width, width);
        if (watch.files[watch.count] < 0) {
            watch.why_not = perf_refusal(errno);
            watch_close(&watch);
            break;
        }
    }
    return watch;
}

bool watch_close(Watch *watch) {
    bool touched = false;
    while (watch->count > 0) {
        int file = watch->files[--watch->count];
        uint64_t touches = 0;
        touched |= read(file, &touches, sizeof touches) != sizeof touches || touches > 0;
        close(file);
    }
    return touched;
}
