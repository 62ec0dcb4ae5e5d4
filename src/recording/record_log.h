// A file of raw records, which any thread may add to. Each name is written once, before its first
// use.
#pragma once

#include "base/names.h"
#include "recording/record.h"

typedef struct RecordLog RecordLog;

RecordLog *record_log_open(int file);
// It only writes if a great many records have gathered.
void record_log_put(RecordLog *log, Record record, const char *name);
// Puts those of a stack's frames that are new. The innermost comes first. Each is a number in
// `texts`, or with no texts an address. Gives the innermost's number, from 1; or 0 if the log has
// no room for more frames.
uint32_t record_log_put_stack(RecordLog *log, const uint64_t *frames, int count,
                              const Names *texts);
// Writes what has gathered, without holding up the threads that put records.
void record_log_save(RecordLog *log);
// How many records have been put.
long record_log_count(RecordLog *log);
// Saves it and closes its file. What is put later is lost.
void record_log_end(RecordLog *log);
void record_log_free(RecordLog *log);
