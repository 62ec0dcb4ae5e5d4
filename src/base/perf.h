// Linux's perf events, for which the C library has no function.
#pragma once

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

// For one thread, or with 0 for the calling one. Gives a file, or -1.
static inline int perf_open(struct perf_event_attr event, pid_t thread) {
    event.size = sizeof event;
    return (int)syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

// What perf_open()'s errno means, as a clause.
static inline const char *perf_refusal(int number) {
    if (number == EACCES || number == EPERM || number == ENOSYS)
        return "this machine forbids perf_event_open";
    if (number == EMFILE || number == ENFILE)
        return "too many files are open";
    return number == ENOSPC ? "the processor's watchpoints are in use"
                            : "this machine's perf_event_open does not offer that";
}
