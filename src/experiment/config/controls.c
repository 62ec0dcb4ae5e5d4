#include "experiment/config/controls.h"

#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/units.h"
#include "plan/device.h"

static bool parse_below(char *text, int64_t limit, int64_t *number) {
    Error unused;
    return quantity_parse(QUANTITY_COUNT, trim(text), number, &unused) && *number < limit;
}

// "WHAT@STREAM". Gives WHAT, to be freed; or NULL.
static char *split_at_stream(const char *text, int64_t *stream) {
    char *what = new_text("%s", text);
    char *at = strchr(what, '@');
    if (at && parse_below(at + 1, MOST_STREAMS, stream)) {
        *at = '\0';
        return what;
    }
    free(what);
    return NULL;
}

static bool parse_priority(const char *text, int64_t *value, Error *error) {
    int64_t stream = NONE;
    char *level = split_at_stream(text, &stream);
    bool ok = level ? strcasecmp(trim(level), "high") == 0 : strcasecmp(text, "none") == 0;
    free(level);
    *value = control_for((int)stream, 0);
    return ok || FAIL(error, "'%.60s' is not a priority: write none, or high@1 for stream 1", text);
}

static bool parse_sms(const char *text, int64_t *value, Error *error) {
    int64_t stream = NONE;
    int64_t sms = 0;
    char *count = split_at_stream(text, &stream);
    bool ok = count ? parse_below(count, MOST_SMS, &sms) && sms > 0 : strcasecmp(text, "all") == 0;
    free(count);
    *value = ok ? control_for((int)stream, sms) : 0;
    return ok ||
           FAIL(error, "'%.60s' is not a partition: write all, or 8@1 to give stream 1 eight SMs",
                text);
}

static bool parse_watch(const char *text, int64_t *value, Error *error) {
    int64_t stream = NONE;
    char *number = new_text("%s", text + (*text == '@'));
    bool ok = strcasecmp(text, "none") == 0 || parse_below(number, MOST_STREAMS, &stream);
    free(number);
    *value = ok ? control_for((int)stream, 0) : 0;
    return ok || FAIL(error, "'%.60s' names no stream: write none, or a number from 0 to %d", text,
                      MOST_STREAMS - 1);
}

static Label priority_text(int64_t value) {
    return value ? label("high@%d", control_stream(value)) : label("none");
}

static Label sms_text(int64_t value) {
    return value ? label("%d@%d", control_amount(value), control_stream(value)) : label("all");
}

static Label watch_text(int64_t value) {
    return value ? label("%d", control_stream(value)) : label("none");
}

const Spelling priority_spelling = {parse_priority, priority_text, "none, high@0, high@1"};
const Spelling sms_spelling = {parse_sms, sms_text, "all, 8@0, 8@1"};
const Spelling watch_spelling = {parse_watch, watch_text, "none, 0, 1"};
