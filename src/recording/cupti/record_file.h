// The files to which a traced process writes its records. The device's records come in bursts on a
// thread of CUPTI's, so they have a file of their own and never hold up a call.
#pragma once

#include "base/error.h"
#include "recording/board.h"
#include "recording/record.h"

// Sets errno if it fails. With no folder the records go nowhere.
bool record_file_open(const char *folder);
// NULL if it cannot be made.
Board *record_file_open_board(Error *error);
// A RecordSink.
void record_file_put(Record record, const char *name);
// As record_log_put_stack() does.
uint32_t record_file_put_stack(const uint64_t *frames, int count, const Names *texts);
// Has the report say what is missing from the trace.
void record_file_note(const char *what);
// Whether it has as many records as a trace may.
bool record_file_is_full(void);
void record_file_save(void);
// The stacks' addresses mean nothing without a copy of /proc/self/maps. This makes one if there are
// new stacks.
void record_file_save_maps(void);
// Saves the last of the records.
void record_file_end(void);
