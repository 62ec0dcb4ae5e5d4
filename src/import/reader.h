// What the readers share. Only src/import includes this.
#pragma once

#include <zlib.h>

#include "base/units.h"
#include "import/import.h"

#define LARGEST_PROFILE (32 * GIB) // packed or unpacked
#define LONGEST_VALUE (16 * MIB)   // one string in it

// A file that may be gzipped.
typedef struct {
    gzFile file;
    int64_t unpacked; // so far
    unsigned char *piece;
    int size; // of the piece; 0 at the end
} Input;

bool input_open(Input *input, const char *path, Error *error);
// Reads the next piece.
bool input_next(Input *input, Error *error);
void input_close(Input *input);

// A profile's clock may start at 0 or before it, and a record's does not.
#define CLOCK_OFFSET (INT64_C(1) << 50)

// Adds a record whose times are on the profile's own clock. Fails past the limit on records, or for
// times that make no sense.
bool add_timed(Recording *recording, Record record, Error *error);
bool add_untimed(Recording *recording, Record record, Error *error);

uint32_t call_named(Recording *recording, const char *name);

// Each starts from the input's current piece. `devices` has MOST_GPUS of them.
bool read_kineto(Input *input, Recording *recording, Device *devices, Error *error);
bool read_nsys(Input *input, const char *path, Recording *recording, Device *devices, Error *error);
