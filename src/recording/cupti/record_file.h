// The file to which a traced process writes its records. Each name is written once, before its
// first use.
#pragma once

#include "recording/record.h"

void record_file_open(int file);
// A RecordSink. It only writes if a great many records have gathered.
void record_file_put(Record record, const char *name);
// Writes what has gathered, without holding up the threads that put records.
void record_file_save(void);
// Whether a stack that was not seen before has been put since the last such question.
bool record_file_has_new_stacks(void);
