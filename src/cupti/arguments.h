// What CUPTI's activity records leave out, read from the arguments of the driver's calls as they
// are made. Events come this way because in CUDA 12.8 and 12.9 their activity records put a time
// stamp in the stream, which makes streams that share a hardware queue wait for each other.
#pragma once

#include "cupti/recorder.h"

bool arguments_watch(RecordSink *sink, Error *error);
