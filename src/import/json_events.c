#include "import/json_events.h"

#include <string.h>
#include <sys/param.h>
#include <yajl/yajl_parse.h>

#include "base/alloc.h"

enum { MOST_NESTED = 64, LONGEST_MEMBER = 1 << 16, LOOKUP_SIZE = 1024 };

typedef struct {
    const char *const *wanted;
    JsonTaker *take;
    void *context;
    Error *error;
    int8_t lookup[LOOKUP_SIZE]; // by the hash of a name: 1 more than its place among the wanted
    int depth;
    int list, list_depth; // the JsonList that is being read, or NONE
    bool has_events;
    bool in_args;
    int member; // that the next value belongs to, or NONE
    int member_depth;
    int64_t tokens;
    size_t lengths[MOST_MEMBERS];
    char texts[MOST_MEMBERS][LONGEST_MEMBER];
} Parser;

static bool is(const unsigned char *key, size_t length, const char *name) {
    return strlen(name) == length && memcmp(key, name, length) == 0;
}

static int8_t *slot_for(Parser *parser, const unsigned char *key, size_t length) {
    size_t at = length ? (length * 131 + (size_t)key[0] * 31 + key[length - 1]) % LOOKUP_SIZE : 0;
    while (parser->lookup[at] && !is(key, length, parser->wanted[parser->lookup[at] - 1]))
        at = (at + 1) % LOOKUP_SIZE;
    return &parser->lookup[at];
}

static int on_key(void *context, const unsigned char *key, size_t length) {
    Parser *parser = context;
    int level = parser->depth - parser->list_depth;
    parser->tokens++;
    parser->member = NONE;
    if (parser->depth == 1) {
        parser->list = is(key, length, "traceEvents")        ? IN_EVENTS
                       : is(key, length, "deviceProperties") ? IN_DEVICES
                                                             : NONE;
        parser->has_events |= parser->list == IN_EVENTS;
    } else if (parser->list != NONE && (level == 1 || (level == 2 && parser->in_args))) {
        parser->in_args = level == 2 || is(key, length, "args");
        int member = *slot_for(parser, key, length) - 1;
        // An event's own name comes before one in its args.
        parser->member =
            member != NONE && (level == 1 || parser->lengths[member] == 0) ? member : NONE;
        parser->member_depth = parser->depth;
    }
    return true;
}

static int on_number(void *context, const char *text, size_t length) {
    Parser *parser = context;
    parser->tokens++;
    if (parser->member == NONE)
        return true;
    size_t *used = &parser->lengths[parser->member];
    bool is_item = parser->depth > parser->member_depth;
    *used = is_item ? *used : 0;
    length = MIN(length, LONGEST_MEMBER - 1 - *used);
    memcpy(parser->texts[parser->member] + *used, text, length);
    *used += length;
    if (is_item && *used < LONGEST_MEMBER - 1)
        parser->texts[parser->member][(*used)++] = ' ';
    return true;
}

static int on_string(void *context, const unsigned char *text, size_t length) {
    return on_number(context, (const char *)text, length);
}

static int on_open(void *context) {
    Parser *parser = context;
    parser->tokens++;
    return ++parser->depth <= MOST_NESTED ||
           FAIL(parser->error, "it nests deeper than the limit of %d", MOST_NESTED);
}

// A trace can also be a bare list of events.
static int on_open_list(void *context) {
    Parser *parser = context;
    if (parser->depth == 0) {
        parser->list = IN_EVENTS;
        parser->list_depth = 1;
        parser->has_events = true;
    }
    return on_open(context);
}

static int on_close_list(void *context) {
    ((Parser *)context)->depth--;
    return true;
}

static int on_close_object(void *context) {
    Parser *parser = context;
    parser->member = NONE;
    if (--parser->depth != parser->list_depth || parser->list == NONE)
        return true;
    JsonMembers members;
    for (int i = 0; parser->wanted[i]; i++) {
        parser->texts[i][parser->lengths[i]] = '\0';
        members[i] = parser->texts[i];
        parser->lengths[i] = 0;
    }
    return parser->take(parser->context, (JsonList)parser->list, members, parser->error);
}

static bool explain_refusal(yajl_handle handle, int64_t at, Error *error) {
    unsigned char *reason = must_exist(yajl_get_error(handle, false, NULL, 0));
    error_set(error, "it is not valid JSON at byte %ld (%.*s)", (long)at,
              (int)strcspn((char *)reason, ".\n"), reason);
    yajl_free_error(handle, reason);
    return false;
}

static bool feed(Parser *parser, yajl_handle handle, Input *input, Error *error) {
    int64_t last_token = 0;
    for (int skipped = input->piece[0] == 0xEF ? 3 : 0; input->size > 0; skipped = 0) {
        parser->tokens = 0;
        yajl_status status =
            yajl_parse(handle, input->piece + skipped, (size_t)(input->size - skipped));
        if (status == yajl_status_error)
            return explain_refusal(
                handle, input->unpacked - input->size + (int64_t)yajl_get_bytes_consumed(handle),
                error);
        last_token = parser->tokens > 0 ? input->unpacked : last_token;
        if (input->unpacked - last_token > LONGEST_VALUE)
            return FAIL(error, "a value in it is over the limit of %s",
                        about_size(LONGEST_VALUE).text);
        if (status != yajl_status_ok || !input_next(input, error))
            return false;
    }
    return yajl_complete_parse(handle) == yajl_status_ok ||
           FAIL(error,
                "it is cut off after %s, so any of its events may be missing; copy or export it "
                "again",
                about_size(input->unpacked).text);
}

bool json_events_read(Input *input, const char *const *wanted, JsonTaker *take, void *context,
                      Error *error) {
    static const yajl_callbacks callbacks = {.yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_open,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close_object,
                                             .yajl_start_array = on_open_list,
                                             .yajl_end_array = on_close_list};
    Parser *parser = NEW(Parser, 1);
    parser->wanted = wanted;
    parser->take = take;
    parser->context = context;
    parser->error = error;
    parser->list = parser->member = NONE;
    parser->list_depth = 2;
    for (int i = 0; wanted[i]; i++)
        *slot_for(parser, (const unsigned char *)wanted[i], strlen(wanted[i])) = (int8_t)(i + 1);
    yajl_handle handle = must_exist(yajl_alloc(&callbacks, NULL, parser));
    yajl_config(handle, yajl_dont_validate_strings, 1); // names are made printable later
    bool ok =
        feed(parser, handle, input, error) &&
        (parser->has_events || FAIL(error, "it is JSON, but not a profile: it has no traceEvents"));
    yajl_free(handle);
    free(parser);
    return ok;
}
