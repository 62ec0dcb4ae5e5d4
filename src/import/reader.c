#include "import/reader.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "timeline/timeline.h"

enum { PIECE_BYTES = 1 << 18, MOST_PACKED = 400 }; // real profiles pack to a 10th or a 30th
#define LATEST_TIME ((INT64_C(1) << 61) - 2 * CLOCK_OFFSET)

bool input_open(Input *input, const char *path, Error *error) {
    struct stat facts;
    *input = (Input){.piece = NEW(unsigned char, PIECE_BYTES)};
    if (stat(path, &facts) == 0 && facts.st_size > LARGEST_PROFILE)
        return FAIL(error, "it is over the limit of %s", about_size(LARGEST_PROFILE).text);
    input->file = gzopen(path, "rbe");
    return input->file ? input_next(input, error) : FAIL(error, "%s", strerror(errno));
}

bool input_next(Input *input, Error *error) {
    input->size = gzread(input->file, input->piece, PIECE_BYTES);
    int trouble = Z_OK;
    gzerror(input->file, &trouble);
    if (trouble == Z_ERRNO)
        return FAIL(error, "%s", strerror(errno));
    if (trouble != Z_OK)
        return FAIL(error, "the gzip file is %s; copy it again",
                    trouble == Z_BUF_ERROR ? "cut off" : "damaged");
    input->unpacked += input->size;
    if (input->unpacked > LARGEST_PROFILE)
        return FAIL(error, "it unpacks to over the limit of %s", about_size(LARGEST_PROFILE).text);
    return gzdirect(input->file) || input->unpacked < 4 * LONGEST_VALUE ||
           gzoffset(input->file) < 0 || input->unpacked / MOST_PACKED < gzoffset(input->file) ||
           FAIL(error, "it unpacks to over the limit of %d times its size", MOST_PACKED);
}

void input_close(Input *input) {
    gzclose(input->file);
    free(input->piece);
}

bool add_untimed(Recording *recording, Record record, Error *error) {
    recording_add(recording, record);
    return recording_size(recording) < MOST_RECORDS ||
           FAIL(error, "it is over the limit of %d records; profile a shorter stretch",
                MOST_RECORDS);
}

bool add_timed(Recording *recording, Record record, Error *error) {
    if (record.start <= -CLOCK_OFFSET || record.start > LATEST_TIME || record.end > LATEST_TIME)
        return FAIL(error, "an event's time is out of range");
    record.start += CLOCK_OFFSET;
    record.end =
        record.end < record.start - CLOCK_OFFSET ? record.start : record.end + CLOCK_OFFSET;
    return add_untimed(recording, record, error);
}

uint32_t call_named(Recording *recording, const char *name) {
    char plain[128];
    SET_TEXT(plain, "%s", name);
    return (uint32_t)span_name_add(&recording->names, without_call_suffix(plain));
}
