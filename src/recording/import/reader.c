#include "recording/import/reader.h"

#include "plan/timeline.h"

#define LATEST_TIME ((INT64_C(1) << 61) - 2 * CLOCK_OFFSET)

bool add_untimed(Recording *recording, Record record, Error *error) {
    recording_add(recording, record);
    return recording_size(recording) < MOST_RECORDS ||
           FAIL(error, "it is over the limit of %d records; profile a shorter stretch",
                MOST_RECORDS);
}

bool add_timed(Recording *recording, Record record, Error *error) {
    if (record_is_work(&record) && record.start == 0 && record.end == 0) // CUPTI gave it no times
        return true;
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
