#include "recording/import/json_events.h"

#include "base/alloc.h"
#include "recording/import/json_text.h"

enum { MOST_NESTED = 64, LOOKUP_SIZE = 1024 };

typedef struct {
    JsonText json;
    const char *const *wanted;
    JsonTaker *take;
    void *context;
    int8_t lookup[LOOKUP_SIZE]; // by the hash of a name: 1 more than its place among the wanted
    int depth;
    bool has_events;
    int lost; // objects
    JsonToken key;
    JsonToken members[MOST_MEMBERS];
} Parser;

static bool key_is(const Parser *parser, const char *name) {
    return is_word(parser->key.text, parser->key.length, name);
}

static int8_t *slot_for(Parser *parser, const char *key, size_t length) {
    const unsigned char *bytes = (const unsigned char *)key;
    size_t at =
        length ? (length * 131 + (size_t)bytes[0] * 31 + bytes[length - 1]) % LOOKUP_SIZE : 0;
    while (parser->lookup[at] && !is_word(key, length, parser->wanted[parser->lookup[at] - 1]))
        at = (at + 1) % LOOKUP_SIZE;
    return &parser->lookup[at];
}

// Each of the readers below gives false where the text stops making sense.
typedef bool PartReader(Parser *parser, void *context);

// The parts of an object or a list, at whose opening the text is. A last comma does no harm.
static bool read_parts(Parser *parser, PartReader *read_part, void *context) {
    JsonText *json = &parser->json;
    int closing = *json->at++ == '{' ? '}' : ']';
    if (++parser->depth > MOST_NESTED) {
        error_set(json->error, "it nests deeper than the limit of %d", MOST_NESTED);
        json->has_failed = true;
    }
    bool ok = true;
    while (ok && !json_take(json, closing))
        ok = json_peek(json) != JSON_END && read_part(parser, context) &&
             (json_take(json, ',') || json_peek(json) == closing);
    parser->depth--;
    return ok;
}

static bool read_key(Parser *parser) {
    if (json_peek(&parser->json) != '"')
        return false;
    parser->key.length = 0;
    json_scalar(&parser->json, AS_KEY, &parser->key);
    return json_take(&parser->json, ':');
}

static bool read_value(Parser *parser, JsonPlace place, JsonToken *token);

static bool skip_member(Parser *parser, void *unused) {
    (void)unused;
    return read_key(parser) && read_value(parser, IN_OBJECT, NULL);
}

static bool read_item(Parser *parser, void *context) {
    JsonToken *token = context;
    bool ok = read_value(parser, IN_LIST, token);
    if (token && token->length < sizeof token->text - 1)
        token->text[token->length++] = ' ';
    return ok;
}

// With no token, the value is passed over.
static bool read_value(Parser *parser, JsonPlace place, JsonToken *token) {
    int first = json_peek(&parser->json);
    if (first == '{' || first == '[')
        return read_parts(parser, first == '{' ? skip_member : read_item, token);
    json_scalar(&parser->json, place, token);
    return true;
}

static JsonToken *member_for_key(Parser *parser) {
    int member = *slot_for(parser, parser->key.text, parser->key.length) - 1;
    return member == NONE ? NULL : &parser->members[member];
}

// An event's own name comes before one in its args.
static bool read_argument(Parser *parser, void *unused) {
    (void)unused;
    if (!read_key(parser))
        return false;
    JsonToken *member = member_for_key(parser);
    return read_value(parser, IN_OBJECT, member && member->length == 0 ? member : NULL);
}

static bool read_member(Parser *parser, void *unused) {
    (void)unused;
    if (!read_key(parser))
        return false;
    if (key_is(parser, "args") && json_peek(&parser->json) == '{')
        return read_parts(parser, read_argument, NULL);
    JsonToken *member = member_for_key(parser);
    if (member)
        member->length = 0;
    return read_value(parser, IN_OBJECT, member);
}

static bool read_members(Parser *parser) {
    for (int i = 0; parser->wanted[i]; i++)
        parser->members[i].length = 0;
    return read_parts(parser, read_member, NULL);
}

static bool hand_over(Parser *parser, JsonList list) {
    JsonMembers members;
    for (int i = 0; parser->wanted[i]; i++) {
        parser->members[i].text[parser->members[i].length] = '\0';
        members[i] = parser->members[i].text;
    }
    parser->json.has_failed = !parser->take(parser->context, list, members, parser->json.error);
    return !parser->json.has_failed;
}

// An object that makes no sense is lost, and the next one is looked for.
static bool read_object(Parser *parser, void *list) {
    JsonText *json = &parser->json;
    if (json_peek(json) != '{')
        return read_value(parser, IN_LIST, NULL);
    if (!read_members(parser) || (json_peek(json) != ',' && json_peek(json) != ']')) {
        parser->lost++;
        return json_skip_to_next_item(json);
    }
    return hand_over(parser, *(JsonList *)list);
}

static bool read_list(Parser *parser, JsonList list) {
    parser->has_events |= list == IN_EVENTS;
    return read_parts(parser, read_object, &list);
}

static bool read_top_member(Parser *parser, void *unused) {
    (void)unused;
    if (!read_key(parser))
        return false;
    bool is_list = json_peek(&parser->json) == '[';
    if (is_list && key_is(parser, "traceEvents"))
        return read_list(parser, IN_EVENTS);
    if (is_list && key_is(parser, "deviceProperties"))
        return read_list(parser, IN_DEVICES);
    if (json_peek(&parser->json) == '{' && key_is(parser, "distributedInfo"))
        return read_members(parser) && hand_over(parser, IN_JOB);
    return read_value(parser, IN_OBJECT, NULL);
}

// A trace can also be a bare list of events.
static bool read_file(Parser *parser, Error *error) {
    JsonText *json = &parser->json;
    int first = json_peek(json);
    bool ok = first == '[' ? read_list(parser, IN_EVENTS)
                           : first == '{' && read_parts(parser, read_top_member, NULL);
    bool is_at_end = json_peek(json) == JSON_END;
    if (json->has_failed)
        return false;
    if (!is_at_end)
        return FAIL(error, "it is not valid JSON at byte %ld", (long)json_offset(json));
    if (!ok)
        return FAIL(
            error,
            "it is cut off after %s, so any of its events may be missing; copy or export it "
            "again",
            about_size(json->input->unpacked).text);
    return parser->has_events ||
           FAIL(error, "it is JSON, but not a profile: it has no traceEvents");
}

bool json_events_read(Input *input, const char *const *wanted, JsonTaker *take, void *context,
                      JsonFlaws *flaws, Error *error) {
    Parser *parser = NEW(Parser, 1);
    parser->json = json_text_open(input, error);
    parser->wanted = wanted;
    parser->take = take;
    parser->context = context;
    for (int i = 0; wanted[i]; i++)
        *slot_for(parser, wanted[i], strlen(wanted[i])) = (int8_t)(i + 1);
    bool ok = read_file(parser, error);
    *flaws = (JsonFlaws){.values = parser->json.flaws, .objects = parser->lost};
    json_text_close(&parser->json);
    free(parser);
    return ok;
}
