// What only a traced program's folder holds: recording.bin, and what was made of it in
// findings.csv, concurrency.csv and activity.csv.
#pragma once

#include "results/results.h"

// Saves the recording in a new folder, explains it, and saves that too. It uses up the records.
bool store_explained(const char *folder, Recording *recording, const char *program,
                     const Meta *meta, Profile profile, Error *error);
// A folder of the first release has only a timeline, which then serves. Free the recording after a
// failure too.
bool stored_recording(const char *folder, const Meta *meta, Recording *recording, Error *error);

bool explanation_write(const char *folder, const Explanation *explanation, Error *error);
// Fills in the findings and the activity; the rest is in the summary's row.
bool explanation_read(const char *folder, Explanation *explanation, Error *error);
