// A point with one thing changed. Where the change does not apply, the point comes back as it was.
#pragma once

#include "experiment/config/steps.h"

// These two reach steps that override the key, too.
Point with_key(const Point *point, KeyId key, int64_t value);
Point with_at_most(const Point *point, KeyId key, int64_t most);

// With each grid that is stated for an SM turned into blocks.
Point with_sms(const Point *point, int sms);

// The same threads, in blocks `factor` times as large.
Point with_merged_blocks(const Point *point, int64_t factor);

Point without_steps(const Point *point, Action one, Action another);
Point without_default_stream(const Point *point);
// Streams 0 and 1 get each other's steps.
Point with_first_streams_swapped(const Point *point);
Point with_query_after_kernels(const Point *point);

// These two also go breadth first, so that "last" holds across the streams.
Point with_cpu_last(const Point *point);
Point with_largest_copy_last(const Point *point);
