// CUPTI allows one subscriber to its callbacks. This is it, and it hands each call on to those who
// want it: arguments.c, buffers.c and stacks.c.
#pragma once

#include <string.h>

#include "cupti/library.h"
#include "cupti/recorder.h"

bool callbacks_start(RecordSink *sink, Error *error);
// Whether a call is made so often, and does so little, that it gets no activity record.
bool is_chatter(const char *name);

// For the three files. Each is first asked whether it wants a call, by its number and name.
extern RecordSink *callback_sink;

// "cuEventRecord_ptsz" is a form of cuEventRecord, and cuEventRecordWithFlags is not.
static inline bool is_form_of(const char *name, const char *plain) {
    size_t length = strlen(plain);
    return strncmp(name, plain, length) == 0 && (!name[length] || name[length] == '_');
}

bool arguments_want(CUpti_CallbackId id, const char *name);
void arguments_take(CUpti_CallbackId id, const CUpti_CallbackData *data);
void arguments_take_resource(CUpti_CallbackId id, const CUpti_ResourceData *data);

void buffers_start(void);
bool buffers_want(CUpti_CallbackId id, const char *name);
// After the call. Gives the kernel that it launched, or NULL.
const void *buffers_take(CUpti_CallbackId id, const CUpti_CallbackData *data);

void stacks_start(void);
// After the call, which took so many ns. Calls with the same `kind` are likely to be from the same
// line.
void stacks_take(uint32_t correlation, uint64_t kind, int64_t took);
