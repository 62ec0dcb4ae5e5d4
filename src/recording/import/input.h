// A file that may be packed, in which case it may hold several. Each is read in pieces, so that
// memory does not grow with it.
#pragma once

#include <archive.h>
#include <stdio.h>
#include <zlib.h>
#include <zstd.h>

#include "base/units.h"

#define STANDARD_INPUT "-"
#define LARGEST_PROFILE (32 * GIB) // packed or unpacked
#define LONGEST_VALUE (16 * MIB)   // one string in it

enum { PIECE_BYTES = 1 << 18 };

typedef struct {
    const char *path; // as it was given
    gzFile file;      // libarchive would not check gzip's checksum
    unsigned char *packed;
    // For a zstd file, since libarchive refuses the windows of zstd --long. Otherwise NULL.
    ZSTD_DCtx *zstd;
    ZSTD_inBuffer zstd_input;
    size_t zstd_status; // 0 between frames
    unsigned char *zstd_output;
    bool has_begun;
    struct archive *archive; // its members; a lone file is the only one
    struct archive *member;  // the current one, which may be packed again; NULL past the last
    char name[256];          // of that member
    int64_t unpacked;        // of it, so far
    int64_t all_unpacked;
    unsigned char *piece;
    int size; // of the piece; 0 at the member's end
} Input;

// These two stop at a member's first piece. Close the input after a failure too.
bool input_open(Input *input, const char *path, Error *error);
bool input_next_member(Input *input, Error *error);
bool input_next(Input *input, Error *error);
// Writes the rest of the member, from its current piece, to a file under TMPDIR.
bool input_write_rest(Input *input, FILE *out, Error *error);
void input_close(Input *input);

bool input_starts_with(const Input *input, const char *text);
bool input_is_archive(const Input *input);
// Whether opening the path again gives the same bytes: it is neither packed nor a pipe.
bool input_is_plain_file(const Input *input);
const char *input_shown_as(const Input *input);

static inline bool is_a_database(const Input *input) {
    return input_starts_with(input, "SQLite format 3");
}
