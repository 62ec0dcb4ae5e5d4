// What only a recording's folder holds: recording.bin, and the files that were made of it.
#pragma once

#include "recording/recording_file.h"
#include "results/results.h"

// Saves the recording in a new folder, and explains it. That uses up the records. NULL on failure.
// A window that cannot be had gives way to the usual one, since a slip must not cost a live run.
Explanation *store_recording(const char *folder, Recording *recording, const Meta *meta,
                             Profile profile, ExplainOptions options, Error *error);
bool store_explanation(const char *folder, const Explanation *explanation, const Meta *meta,
                       Error *error);
// All but the timeline. `meta` has been read, and gains what an earlier release kept elsewhere.
bool explanation_read(const char *folder, Explanation *explanation, Meta *meta, Error *error);
// As explanation.json has it. docs/explanation.schema.json describes that.
void explanation_print_json(FILE *out, const Explanation *explanation, const Meta *meta);

// earlier.c: its files have been read. It keeps its own figures, and so has no account.
bool bring_up_to_date(const char *folder, Explanation *explanation, Meta *meta, Error *error);
// The first release kept only a timeline, which then serves. Free the recording after a failure
// too.
bool stored_recording(const char *folder, const Meta *meta, Recording *recording, Error *error);
