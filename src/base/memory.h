// Reading memory that may not be there, in this process or another, with no risk of a crash.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>
#include <unistd.h>

static inline void *as_pointer(uintptr_t address) {
    return (void *)address; // NOLINT(performance-no-int-to-ptr): it may be another process's
}

static inline bool memory_read(pid_t process, uintptr_t address, void *bytes, size_t size) {
    return process_vm_readv(process, &(struct iovec){bytes, size}, 1,
                            &(struct iovec){as_pointer(address), size}, 1, 0) == (ssize_t)size;
}

// As the local side of a copy, the memory may be any kind of mapping, such as a pinned buffer.
static inline bool memory_read_own(uintptr_t address, void *bytes, size_t size) {
    return process_vm_writev(getpid(), &(struct iovec){as_pointer(address), size}, 1,
                             &(struct iovec){bytes, size}, 1, 0) == (ssize_t)size;
}
