#include "recording/import/json_text.h"

#include <ctype.h>
#include <sys/param.h>

#include "base/alloc.h"

enum { LOOK_AHEAD = 1024 };

static bool is_space(int letter) {
    return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

// The buffer has a NUL after its text, at which every scan stops.
static void refill(JsonText *json) {
    Input *input = json->input;
    while (json->end - json->at < LOOK_AHEAD && input->size > 0 && !json->has_failed) {
        size_t left = (size_t)(json->end - json->at);
        json->at = memmove(json->buffer, json->at, left);
        json->end = mempcpy(json->buffer + left, input->piece, (size_t)input->size);
        *json->end = '\0';
        json->has_failed = !input_next(input, json->error);
    }
}

static inline bool has_more(JsonText *json) {
    if (json->end - json->at < LOOK_AHEAD)
        refill(json);
    return json->at < json->end && !json->has_failed;
}

JsonText json_text_open(Input *input, Error *error) {
    unsigned char *buffer = NEW(unsigned char, LOOK_AHEAD + PIECE_BYTES + 1);
    JsonText json = {.input = input, .error = error, .buffer = buffer, .at = buffer, .end = buffer};
    refill(&json);
    json.at = (unsigned char *)skip_bom((char *)json.at);
    return json;
}

void json_text_close(JsonText *json) {
    free(json->buffer);
}

int64_t json_offset(const JsonText *json) {
    return json->input->unpacked - json->input->size - (json->end - json->at);
}

static unsigned char *after_spaces(unsigned char *at) {
    while (is_space(*at))
        at++;
    return at;
}

int json_peek(JsonText *json) {
    while (has_more(json)) {
        json->at = after_spaces(json->at);
        if (json->at < json->end)
            return *json->at;
    }
    return JSON_END;
}

bool json_take(JsonText *json, int wanted) {
    bool is_next = json_peek(json) == wanted;
    json->at += is_next;
    return is_next;
}

static void add_bytes(JsonToken *token, const void *bytes, size_t size) {
    if (!token)
        return;
    size = MIN(size, sizeof token->text - 1 - token->length);
    memcpy(token->text + token->length, bytes, size);
    token->length += size;
}

// These three give the benefit of the doubt where the buffer ends.
static bool ends_a_value(const JsonText *json, unsigned char *at) {
    at = after_spaces(at);
    return at == json->end || *at == ',' || *at == '}' || *at == ']';
}

static bool starts_a_member(const JsonText *json, unsigned char *at) {
    at = after_spaces(at);
    if (*at != '"')
        return at == json->end || *at == '}';
    for (at++; *at && *at != '"'; at++)
        at += *at == '\\' && at[1];
    at = after_spaces(at + (*at == '"'));
    return at == json->end || *at == ':';
}

// Whether what follows a quote could follow the string's end.
static bool closes_string(const JsonText *json, unsigned char *quote, JsonPlace place) {
    unsigned char *next = after_spaces(quote + 1);
    if (next == json->end)
        return true;
    if (place == AS_KEY)
        return *next == ':';
    if (*next == ',')
        return place == IN_LIST || starts_a_member(json, next + 1);
    return *next == (place == IN_LIST ? ']' : '}') && ends_a_value(json, next + 1);
}

// Of \u00e9, or NONE.
static long code_at(const unsigned char *at) {
    bool is_code = at[0] == '\\' && at[1] == 'u' && isxdigit(at[2]) && isxdigit(at[3]) &&
                   isxdigit(at[4]) && isxdigit(at[5]);
    return is_code ? strtol(label("%.4s", at + 2).text, NULL, 16) : NONE;
}

static bool take_code(JsonText *json, JsonToken *token) {
    long code = code_at(json->at);
    if (code == NONE)
        return false;
    json->at += strlen("\\u0000");
    long low = code_at(json->at);
    if (code >> 10 == 0x36 && low >> 10 == 0x37) { // a pair of surrogates
        code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
        json->at += strlen("\\u0000");
    }
    char letter[4];
    add_bytes(token, letter, (size_t)(put_utf8(letter, code ? (unsigned long)code : '?') - letter));
    return true;
}

// False for a backslash that is only itself, as at the end of a Windows folder that ends its line.
static bool take_escape(JsonText *json, JsonToken *token) {
    static const char written[] = "\"\\/bfnrt";
    static const char meant[] = "\"\\/\b\f\n\r\t";
    const unsigned char *after = json->at + 1;
    const char *found = *after ? strchr(written, *after) : NULL;
    if (!found)
        return take_code(json, token);
    if (*after == '"' && (after[1] == '\n' || (after[1] == ',' && after[2] == '\n')))
        return false;
    add_bytes(token, &meant[found - written], 1);
    json->at += 2;
    return true;
}

static bool is_too_long(JsonText *json, int64_t start) {
    if (json_offset(json) - start <= LONGEST_VALUE)
        return false;
    error_set(json->error, "a value in it is over the limit of %s", about_size(LONGEST_VALUE).text);
    return json->has_failed = true;
}

static void take_string(JsonText *json, JsonPlace place, JsonToken *token) {
    bool is_flawed = false;
    json->at++;
    for (int64_t start = json_offset(json); has_more(json) && !is_too_long(json, start);) {
        unsigned char *plain = json->at;
        while (*json->at >= ' ' && *json->at != '"' && *json->at != '\\')
            json->at++;
        add_bytes(token, plain, (size_t)(json->at - plain));
        if (json->at == json->end || !has_more(json))
            continue;
        if (*json->at == '"' && closes_string(json, json->at, place)) {
            json->at++;
            break;
        }
        if (*json->at != '\\' || !take_escape(json, token)) {
            add_bytes(token, *json->at ? json->at : (const unsigned char *)"?", 1);
            json->at++;
            is_flawed = true;
        }
    }
    json->flaws += is_flawed;
}

static void take_word(JsonText *json, JsonToken *token) {
    unsigned char *word = json->at;
    size_t length = strcspn((char *)word, ",}]\"\r\n");
    json->at += length;
    while (length > 0 && is_space(word[length - 1]))
        length--;
    if (isdigit(word[*word == '-']) && strspn((char *)word, "0123456789+-.eE") >= length)
        add_bytes(token, word, length);
    else
        json->flaws += !is_word(word, length, "null") && !is_word(word, length, "true") &&
                       !is_word(word, length, "false");
}

void json_scalar(JsonText *json, JsonPlace place, JsonToken *token) {
    if (json_peek(json) == '"')
        take_string(json, place, token);
    else if (has_more(json))
        take_word(json, token);
}

bool json_skip_to_next_item(JsonText *json) {
    while (has_more(json)) {
        if (*json->at++ != '}')
            continue;
        unsigned char *next = after_spaces(json->at);
        if (*next == ']' || (*next == ',' && *after_spaces(next + 1) == '{'))
            return true;
    }
    return false;
}
