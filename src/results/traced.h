// What only a recording's folder holds: recording.bin, and the CSV files that were made of it.
#pragma once

#include "results/results.h"

// Saves the recording in a new folder, explains it, and saves that too. It uses up the records.
bool store_explained(const char *folder, Recording *recording, const char *program,
                     const Meta *meta, Profile profile, WindowChoice window, Error *error);
// A folder of the first release has only a timeline, which then serves. Free the recording after a
// failure too.
bool stored_recording(const char *folder, const Meta *meta, Recording *recording, Error *error);

// Fills in the lists, but for the timeline. The figures are in the summary's rows.
bool explanation_read(const char *folder, Explanation *explanation, Error *error);
