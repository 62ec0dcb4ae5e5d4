// The other points that a point is compared with.
#pragma once

#include <stdbool.h>

#include "experiment/config/point.h"

typedef enum {
    REFERENCE_SERIAL,  // the same work on one stream; for a pipeline, in one piece
    REFERENCE_STREAMS, // a graph's work, launched through streams
    REFERENCE_KERNEL,  // a pipeline's kernel on all the data, with no copies
    REFERENCE_COPIES,  // its two whole copies at once, from pinned memory
    REFERENCE_COUNT,
} Reference;

// For a sentence: "the same work on one stream".
extern const char *const reference_names[];

// False when the point has no such reference.
bool reference_point(const Point *point, Reference reference, Point *other);
