// The records that a program's processes left, read back.
#pragma once

#include "base/error.h"
#include "base/names.h"
#include "cupti/record.h"

enum { MOST_RECORDS = 20000000 };

typedef struct {
    Record *at;
    int count;
} Records;

typedef struct {
    Records calls, work, streams; // `name` is now a number in `names`
    Names names;                  // as people know them
    int processes;
    int unfinished; // those that did not leave in good order
    int64_t dropped;
    int untimed;   // kernels, copies and memsets that came with no times
    bool cut;      // there were more than MOST_RECORDS
    Error trouble; // why some process could not be traced; or empty
} Recording;

Recording empty_recording(void);
// Free it after a failure too.
bool recording_read(Recording *recording, const char *folder, Error *error);
void recording_free(Recording *recording);
// The device with the most work, or NONE. `others` counts the other devices that had some.
int recording_busiest_device(const Recording *recording, int *others);
