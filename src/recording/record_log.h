// A file of raw records, which any thread may add to. Each name is written once, before its first
// use.
#pragma once

#include "recording/record.h"

typedef struct RecordLog RecordLog;

RecordLog *record_log_open(int file);
// It only writes if a great many records have gathered. Gives whether the name is new.
bool record_log_put(RecordLog *log, Record record, const char *name);
// Writes what has gathered, without holding up the threads that put records.
void record_log_save(RecordLog *log);
// How many records have been put.
long record_log_count(RecordLog *log);
// Saves it and closes its file. What is put later is lost.
void record_log_end(RecordLog *log);
void record_log_free(RecordLog *log);
