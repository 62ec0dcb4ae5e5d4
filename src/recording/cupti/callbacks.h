// CUPTI allows one subscriber to its callbacks. This is it. It times each call, which costs less
// than CUPTI's own records of calls do, and hands it on to those who want it: arguments.c,
// buffers.c, probes.c and stacks.c.
#pragma once

#include <string.h>

#include "recording/cupti/library.h"
#include "recording/cupti/recorder.h"

// Hears of some calls whether or not they are recorded. Set it before the callbacks start.
typedef struct {
    CallChooser *wants;
    void (*take)(const CUpti_CallbackData *data);
} Listener;
extern Listener callback_listener;

// With no sink, the callbacks do nothing. No call is recorded until they are switched on.
bool callbacks_start(RecordSink *sink, Error *error);
bool callbacks_switch(bool on, Error *error);
// For good, and with no call of CUPTI's.
void callbacks_stop(void);

// The rest is for the files that calls are handed to. Each file's expect() is first told the number
// and name of every call of the driver's.
extern RecordSink *callback_sink;

// "cuEventRecord_ptsz" is a form of cuEventRecord, and cuEventRecordWithFlags is not.
static inline bool is_form_of(const char *name, const char *plain) {
    size_t length = strlen(plain);
    return strncmp(name, plain, length) == 0 && (!name[length] || name[length] == '_');
}

static inline bool has_succeeded(const CUpti_CallbackData *data) {
    return data->callbackSite == CUPTI_API_EXIT &&
           *(const CUresult *)data->functionReturnValue == CUDA_SUCCESS;
}

static inline uint64_t scrambled(uint64_t number) {
    number *= UINT64_C(0x9E3779B97F4A7C15);
    return number ^ number >> 32;
}

void arguments_expect(CUpti_CallbackId id, const char *name);
void arguments_take(CUpti_CallbackId id, const CUpti_CallbackData *data);
void arguments_take_resource(CUpti_CallbackId id, const CUpti_ResourceData *data);

void buffers_start(void);
void buffers_expect(CUpti_CallbackId id, const char *name);
// After the call.
void buffers_take(CUpti_CallbackId id, const CUpti_CallbackData *data, Digest *digest);

// allocations.c
typedef enum { PAGEABLE, PINNED, ON_DEVICE } Location;
void allocations_start(void);
// Gives whether it wants the call, recorded or not.
bool allocations_expect(CUpti_CallbackId id, const char *name);
void allocations_take(CUpti_CallbackId id, const CUpti_CallbackData *data);
Location location_of(uintptr_t address);
void buffer_uploaded(uintptr_t device, uintptr_t host, size_t size);
// Hold the lock for these two. They give the bits of the buffer that a word points into, or 0.
void allocations_lock(void);
void allocations_unlock(void);
uint64_t buffer_at(uintptr_t word);
uint64_t buffer_copied(uintptr_t word, bool is_source);
// How often code has been unloaded. A kernel's address can serve another once its module is gone.
unsigned unloadings_so_far(void);

void probes_start(void);
void probes_expect(CUpti_CallbackId id, const char *name);
void probes_take(CUpti_CallbackId id, const CUpti_CallbackData *data);
// After the outermost call. Gives whether it took any time to speak of.
bool probes_finish(uint32_t correlation, uint64_t place);
