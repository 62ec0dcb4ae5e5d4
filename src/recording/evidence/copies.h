// Looks at what the host does with the data of some of its copies. The tracer tells it of the
// calling thread's steps, in their order. It makes no CUDA call.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "plan/seen.h"

typedef struct {
    uintptr_t host, device;
    size_t size;
    bool is_upload;
    uint32_t correlation;
    uint64_t place; // copies with the same are likely to be from the same line
} Copy;

typedef struct {
    // With SEEN_SAME_BYTES, `apart` is how many uploads of that size ago the same bytes went there.
    void (*tell)(uint32_t correlation, Seen seen, uint32_t apart);
    void (*miss)(const char *what); // that the machine does not allow; once each
} Witness;

void copies_start(Witness witness);

// These come as a call begins. Work is a kernel, a memset or an upload.
void copies_before_work(bool is_kernel);
void copies_before_download(uintptr_t host, size_t size);
void copies_before_wait(void);
// These come once it has returned. A download that blocks is followed by a wait's two steps.
void copies_after_copy(Copy copy);
void copies_after_wait(void);

// The ns that the calling thread has spent here since it last asked.
int64_t copies_time_taken(void);
