#include "config/keys.h"

#include <string.h>

const char *const kind_names[] = {"fanout", NULL};
const char *const kernel_names[] = {"shared", "spin", "compute", "memory", NULL};
const char *const launch_names[] = {"streams", "serial", "gated", "graph",
                                    "threads", "fused",  NULL};
const char *const host_memory_names[] = {"pinned", "pageable", NULL};
const char *const stream_kind_names[] = {"blocking", "nonblocking", "default", NULL};
static const char *const result_names[] = {"copy", "mapped", NULL};
static const char *const order_names[] = {"depth", "breadth", NULL};
static const char *const wait_names[] = {"spin", "yield", "block", NULL};
static const char *const start_names[] = {"warm", "cold", NULL};

#define CHOICE(member, names) .offset = offsetof(Point, member), .words = (names)
#define NUMBER(member, kind, low, high) \
    .offset = offsetof(Point, member), .quantity = QUANTITY_##kind, .least = (low), .most = (high)

const Key keys[KEY_COUNT] = {
    [KEY_KIND] = {"kind", "fanout", CHOICE(kind, kind_names), .single = true,
                  .meaning = "which experiment"},
    [KEY_CONNECTIONS] = {"connections", "8", "CUDA_DEVICE_MAX_CONNECTIONS",
                         NUMBER(startup.connections, COUNT, 1, MOST_CONNECTIONS),
                         .meaning = "hardware queues that the streams share"},
    [KEY_LAUNCH_BLOCKING] = {"launch_blocking", "0", "CUDA_LAUNCH_BLOCKING",
                             NUMBER(startup.launch_blocking, COUNT, 0, 1),
                             .meaning = "1 makes every launch wait for its kernel"},
    [KEY_WAIT] = {"wait", "spin", CHOICE(startup.wait, wait_names),
                  .meaning = "how the host waits for the device"},
    [KEY_START] = {"start", "warm", CHOICE(start, start_names),
                   .meaning = "cold takes each sample in a new process, with no warm-up"},
    [KEY_STEPS] = {"steps", "kernel", .meaning = "what each stream does, in order"},
    [KEY_KERNEL] = {"kernel", "shared", CHOICE(work.kernel, kernel_names),
                    .meaning = "spin waits on the timer; the others do fixed work"},
    [KEY_GRID] = {"grid", "1", NUMBER(work.grid, COUNT, 1, INT32_MAX),
                  .meaning = "blocks in a kernel"},
    [KEY_BLOCK] = {"block", "32", NUMBER(work.block, COUNT, 1, 65536),
                   .meaning = "threads in a block"},
    [KEY_SHARED] = {"shared", "0", NUMBER(work.shared, SIZE, 0, GIB),
                    .meaning = "shared memory a block, raised to what the kernel needs"},
    [KEY_BYTES] = {"bytes", "4KiB", NUMBER(work.bytes, SIZE, 1, 64 * GIB),
                   .meaning = "size of each copy, memset and malloc step"},
    [KEY_HOST_MEMORY] = {"host_memory", "pinned", CHOICE(work.host_memory, host_memory_names),
                         .meaning = "the host's side of each copy step"},
    [KEY_STREAM_KIND] = {"stream_kind", "blocking", CHOICE(stream_kind, stream_kind_names),
                         .meaning = "default puts every worker on the legacy default stream"},
    [KEY_ORDER] = {"order", "depth", CHOICE(order, order_names),
                   .meaning = "issue stream by stream, or step by step"},
    [KEY_LENGTH] = {"length", "1ms", NUMBER(work.length, TIME, 0, 60 * SECOND),
                    .meaning = "how long one block runs alone, and a cpu step; 0 is the least"},
    [KEY_LAUNCH] = {"launch", "streams", CHOICE(launch, launch_names),
                    .meaning = "how the work is submitted"},
    [KEY_THREADS] = {"threads", "4", NUMBER(threads, COUNT, 1, MOST_THREADS),
                     .meaning = "host threads for launch = threads"},
    [KEY_RESULT] = {"result", "copy", CHOICE(result, result_names),
                    .meaning = "copy results in the join stream, or write them to pinned memory"},
    [KEY_STREAMS] = {"streams", "1..16", NUMBER(streams, COUNT, 1, MOST_STREAMS),
                     .meaning = "worker streams; the join stream is one more"},
    [KEY_PRECISION] = {"precision", "1%", NUMBER(precision, PERCENT, PERCENT / 1000, 100 * PERCENT),
                       .single = true,
                       .meaning = "sample until the median's 95% interval is this close to it"},
    [KEY_MIN_ROUNDS] = {"min_rounds", "8", NUMBER(min_rounds, COUNT, 1, 1000), .single = true,
                        .meaning = "least rounds of samples a point; an interval needs 6"},
    [KEY_MAX_TIME] = {"max_time", "200ms", NUMBER(max_time, TIME, 0, 3600 * SECOND), .single = true,
                      .meaning = "sampling time a point, after which no extra round starts"},
    [KEY_TIMEOUT] = {"timeout", "60s", NUMBER(timeout, TIME, MILLISECOND, 3600 * SECOND),
                     .single = true,
                     .meaning = "how far a round may overrun its work before it counts as hung"},
};

bool key_find(const char *name, KeyId *id, Error *error) {
    const char *names[KEY_COUNT + 1] = {0};
    for (KeyId key = 0; key < KEY_COUNT; key++)
        names[key] = keys[key].name;
    int index = NONE;
    if (!choose_word(names, name, "key", &index, error))
        return false;
    *id = (KeyId)index;
    return true;
}

bool key_is_number(KeyId id) {
    return id != KEY_STEPS && !keys[id].words;
}

bool key_in_range(KeyId id, int64_t value, Error *error) {
    const Key *key = &keys[id];
    if (value < key->least)
        return FAIL(error, "%s is too small: the least is %s", key_text(id, value).text,
                    key_text(id, key->least).text);
    if (value > key->most)
        return FAIL(error, "%s is over the limit of %s", key_text(id, value).text,
                    key_text(id, key->most).text);
    return true;
}

bool key_parse(KeyId id, const char *text, int64_t *value, Error *error) {
    if (key_is_number(id))
        return quantity_parse(keys[id].quantity, text, value, error) &&
               key_in_range(id, *value, error);
    int index = NONE;
    bool found = choose_word(keys[id].words, text, "value", &index, error);
    *value = index;
    return found;
}

Label key_text(KeyId id, int64_t value) {
    const Key *key = &keys[id];
    return key->words ? label("%s", key->words[value]) : quantity_text(key->quantity, value);
}

int64_t point_get(const Point *point, KeyId id) {
    return *(const int64_t *)((const char *)point + keys[id].offset);
}

void point_set(Point *point, KeyId id, int64_t value) {
    *(int64_t *)((char *)point + keys[id].offset) = value;
}

KeySet point_differences(const Point *a, const Point *b) {
    KeySet different = 0;
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if (id == KEY_STEPS ? strcmp(a->steps, b->steps) != 0
                            : point_get(a, id) != point_get(b, id))
            different |= KEY_BIT(id);
    return different;
}

Description point_value(const Point *point, KeyId id) {
    Description value;
    SET_TEXT(value.text, "%s",
             id == KEY_STEPS ? point->steps : key_text(id, point_get(point, id)).text);
    return value;
}

Description point_describe(const Point *point, KeySet shown) {
    Description description = {""};
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        if (!(shown & KEY_BIT(id)))
            continue;
        const char *quote = id == KEY_STEPS ? "'" : "";
        APPEND(description.text, "%s%s=%s%s%s", description.text[0] ? " " : "", keys[id].name,
               quote, point_value(point, id).text, quote);
    }
    return description;
}
