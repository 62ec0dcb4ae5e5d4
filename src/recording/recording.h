// A recording: everything that was seen of a program's use of CUDA, as plain records. A tracer
// makes one, a results folder stores it, and src/recording/trace/to_plan.c turns it into a plan.
#pragma once

#include "base/error.h"
#include "base/names.h"
#include "recording/record.h"

// In a note.
#define PROGRAM_WAS_KILLED "the program was killed"
#define PROGRAM_LEFT_WITH "the program left with status "

#define OWN_PROFILER_HINT \
    "A profiler in the program, such as torch.profiler, takes them away, so run it without"

enum { MOST_GPUS = UINT8_MAX + 1 };

typedef struct {
    Record *at;
    int count;
} Records;

typedef struct {
    Records calls;
    Records work;   // what a call did, or waited for; it has that call's correlation
    Records facts;  // about streams, graphs, managed memory and settings
    Records ranges; // what each thread was doing
    Records samples;
    Ids sites;    // those added so far, so that none is added twice
    Names names;  // as people know them; a record's `name` is a number in these
    int64_t zero; // when the program started
    int processes;
    Error note; // what is missing or odd, for the report; or empty
} Recording;

static inline uint64_t correlation_of(const Record *record) {
    return key_of_pair(record->process, record->correlation);
}

// Stands for the record's thread or stream among those of all the processes.
static inline uint64_t owner_of(const Record *record) {
    return key_of_pair(record->process, record->owner);
}

// Puts the record in the list that it belongs to.
void recording_add(Recording *recording, Record record);
// From text that may set CUDA's variables, as in "CUDA_MODULE_LOADING=EAGER".
void recording_add_settings(Recording *recording, const char *environment);
// The calls and ranges by their starts, and the work by its calls.
void recording_sort(Recording *recording);
int recording_size(const Recording *recording);
// The first of that kind, or NULL.
const Record *recording_fact(const Recording *recording, RecordKind kind);
PRINTF_LIKE(2) void recording_note(Recording *recording, const char *format, ...);
// Frees the records, and keeps the names and the note.
void recording_drop_records(Recording *recording);
void recording_free(Recording *recording);

// The device with the most work, or NONE.
int recording_busiest_device(const Recording *recording);

// How many devices have work.
int recording_gpu_count(const Recording *recording);

// "cudaMemcpyAsync_ptsz_v7000" is cudaMemcpyAsync. Works in place.
char *without_call_suffix(char *name);

// A range with no times yet. Its name, too, can show that it is an operator.
Record range_named(Recording *recording, const char *name, bool is_operator);

// The Action that a record stands for in a stream, or NONE.
int action_of_record(const Record *record);
