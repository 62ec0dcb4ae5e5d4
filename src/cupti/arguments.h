// What CUPTI's activity records leave out, read from its callbacks: what a call waits for, the time
// in host functions, and a graph's dependencies. Events come this way too, because in CUDA 12.8
// and 12.9 their activity records put a time stamp in the stream, which makes streams wait for each
// other.
#pragma once

#include "cupti/recorder.h"

bool arguments_watch(RecordSink *sink, Error *error);
