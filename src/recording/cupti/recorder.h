// Records this process's CUDA activity. A build without CUPTI's headers takes measure/no_cupti.c.
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "recording/record.h"

// RECORD_ACTIVITY is what CUPTI does for RECORD_EVERYTHING, with callbacks that do nothing.
typedef enum { RECORD_ONLY_KERNELS, RECORD_ACTIVITY, RECORD_EVERYTHING } Coverage;

// Called on any thread; with RECORD_EVERYTHING, on several at once. `name` is NULL unless it is a
// call, a kernel, a stack or the start of a range.
typedef void RecordSink(Record record, const char *name);

bool recorder_is_available(Error *error);
bool recorder_start(Coverage coverage, RecordSink *sink, Error *error);
// Hands over the records that are complete; with `everything`, the others too.
bool recorder_flush(bool everything, Error *error);
// The `owner` of a stream's records.
bool recorder_stream(void *stream, uint32_t *owner, Error *error);

// The library that makes a program record itself, as the bytes of its file.
const char *injection_library(size_t *size);
