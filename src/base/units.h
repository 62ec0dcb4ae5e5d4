// Numbers with units, read from and written for people.
#pragma once

#include <stdint.h>

#include "base/text.h"

// Each is held as a whole number: of things, nanoseconds, bytes, or millionths of a percent.
typedef enum { QUANTITY_COUNT, QUANTITY_TIME, QUANTITY_SIZE, QUANTITY_PERCENT } Quantity;

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define KIB INT64_C(1024)
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)
#define PERCENT INT64_C(1000000)

bool quantity_parse(Quantity quantity, const char *text, int64_t *value, Error *error);

// The exact value, as a config would write it: "1500us".
Label quantity_text(Quantity quantity, int64_t value);

// Three significant digits, for a sentence: "1.09 ms", "32 MiB".
Label about_time(double us);
// "14.8 to 16.6 ms", where both have the same unit.
Label about_range(double low, double high);
Label about_size(int64_t bytes);
