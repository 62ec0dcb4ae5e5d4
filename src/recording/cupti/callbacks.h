// CUPTI allows one subscriber to its callbacks. This is it. It times each call, which costs less
// than CUPTI's own records of calls do, and hands it on to those who want it: arguments.c,
// buffers.c and stacks.c.
#pragma once

#include <string.h>

#include "recording/cupti/library.h"
#include "recording/cupti/recorder.h"

// With no sink, the callbacks do nothing.
bool callbacks_start(RecordSink *sink, Error *error);

void callbacks_stop(void);

// For the three files. Each is first told the number and name of every call of the driver's.
extern RecordSink *callback_sink;

// "cuEventRecord_ptsz" is a form of cuEventRecord, and cuEventRecordWithFlags is not.
static inline bool is_form_of(const char *name, const char *plain) {
    size_t length = strlen(plain);
    return strncmp(name, plain, length) == 0 && (!name[length] || name[length] == '_');
}

void arguments_expect(CUpti_CallbackId id, const char *name);
void arguments_take(CUpti_CallbackId id, const CUpti_CallbackData *data);
void arguments_take_resource(CUpti_CallbackId id, const CUpti_ResourceData *data);

void buffers_start(void);
void buffers_expect(CUpti_CallbackId id, const char *name);
// After the call. Gives a number for the kernel and grid that it launched, or 0.
uint64_t buffers_take(CUpti_CallbackId id, const CUpti_CallbackData *data);

void stacks_start(void);
// After the call, which took so many ns. Calls with the same `kind` are likely to be from the same
// line.
void stacks_take(uint32_t correlation, uint64_t kind, int64_t took);
