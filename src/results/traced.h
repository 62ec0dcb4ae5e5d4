// What only a recording's folder holds: recording.bin, and the CSV files that were made of it.
#pragma once

#include "results/results.h"

// Saves the recording in a new folder, and explains it. That uses up the records. NULL on failure.
Explanation *store_recording(const char *folder, Recording *recording, const Meta *meta,
                             Profile profile, WindowChoice window, Error *error);
// Saves the rest, and frees the explanation.
bool store_explanation(const char *folder, Explanation *explanation, const Meta *meta,
                       const Error *note, Error *error);
// A folder of the first release has only a timeline, which then serves. Free the recording after a
// failure too.
bool stored_recording(const char *folder, const Meta *meta, Recording *recording, Error *error);

bool explanation_write(const char *folder, const Explanation *explanation, Error *error);
// Fills in the lists, but for the timeline. The figures are in the summary's rows.
bool explanation_read(const char *folder, Explanation *explanation, Error *error);
