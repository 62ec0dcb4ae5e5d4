// An export's events: an array for each step that records one, and those of the join.
#pragma once

#include "experiment/export/subject.h"
#include "experiment/export/template.h"

// Sets the code that declares, creates and destroys them, and that counts the signals.
void describe_events(Variables *variables, const Subject *subject);

// The event that worker `w` records at this step, in the current pass: "signal1_ready[pass]".
Description event_of(const Subject *subject, const Step *step, const char *w);
// How many workers have issued this signal in the current pass: "issued1[pass]".
Label signal_count_of(const Subject *subject, const Step *signal);

// The watched worker's work can end in its own stream and in the legacy default stream. This gives
// the index in `watched_ends` if the step is its last work in either, and otherwise NONE.
int watched_end_at(const Subject *subject, const Step *step);
bool is_watched_work(const Subject *subject, const Step *step);
