#include "experiment/config/keys.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "experiment/config/calls.h"
#include "experiment/config/inputs.h"
#include "experiment/config/kinds.h"
#include "experiment/config/launch.h"
#include "experiment/config/shape.h"

const char *const call_names[] = {"cudaLaunchKernel",
                                  "cudaMemcpy-h2d",
                                  "cudaMemcpy-d2h",
                                  "cudaMemcpyAsync-h2d",
                                  "cudaMemcpyAsync-d2h",
                                  "cudaMemcpyFromSymbol",
                                  "cudaMemcpyFromSymbolAsync",
                                  "cudaMemset",
                                  "cudaMemsetAsync",
                                  "cudaMalloc",
                                  "cudaFree",
                                  "cudaMallocAsync",
                                  "cudaFreeAsync",
                                  "cudaMallocHost",
                                  "cudaFreeHost",
                                  "cudaEventRecord",
                                  "cudaEventQuery",
                                  "cudaEventSynchronize",
                                  "cudaStreamWaitEvent",
                                  "cudaStreamQuery",
                                  "cudaStreamSynchronize",
                                  NULL};
static const char *const result_names[] = {"copy", "mapped", NULL};
static const char *const order_names[] = {"depth", "breadth", NULL};
static const char *const wait_names[] = {"spin", "yield", "block", NULL};
static const char *const start_names[] = {"warm", "cold", NULL};
static const char *const kernel_choices[] = {CHOSEN_KERNELS, NULL};
static const char *const loading_names[] = {"lazy", "eager", NULL};
static const char *const control_names[] = {"sync",     "batched",    "mapped", "while",
                                            "unrolled", "persistent", NULL};

ONE_ROW_EACH(call_names, CALL_STREAM_SYNC + 1);
ONE_ROW_EACH(result_names, RESULT_MAPPED + 1);
ONE_ROW_EACH(order_names, ORDER_BREADTH + 1);
ONE_ROW_EACH(wait_names, WAIT_BLOCK + 1);
ONE_ROW_EACH(start_names, START_COLD + 1);
ONE_ROW_EACH(control_names, CONTROL_PERSISTENT + 1);

#define ROW_OF(member, table) .offset = offsetof(Point, member), NAMES_IN(table)
#define CHOICE(member, names) .offset = offsetof(Point, member), .words = (names)
#define CONTROL(member) .offset = offsetof(Point, member), .spelling = &member##_spelling
#define TEXT(member) .offset = offsetof(Point, member), .text_size = sizeof(((Point *)0)->member)
#define NUMBER(member, kind, low, high) \
    .offset = offsetof(Point, member), .quantity = QUANTITY_##kind, .least = (low), .most = (high)

#define SHAPE(member, high) NUMBER(member, COUNT, 1, high), .sides = offsetof(Point, member##_sides)
enum { MOST_IN_A_BLOCK = 65536, MOST_IN_A_CLUSTER = 16 };

const Key keys[] = {
    [KEY_KIND] = {"kind", "fanout", ROW_OF(kind, kinds), .single = true,
                  .meaning = "which experiment"},
    [KEY_CONNECTIONS] = {"connections", "8", "CUDA_DEVICE_MAX_CONNECTIONS",
                         NUMBER(startup.connections, COUNT, 1, MOST_CONNECTIONS),
                         .meaning = "hardware queues that the streams share"},
    [KEY_LAUNCH_BLOCKING] = {"launch_blocking", "0", "CUDA_LAUNCH_BLOCKING",
                             NUMBER(startup.launch_blocking, COUNT, 0, 1),
                             .meaning = "1 makes every launch wait for its kernel"},
    [KEY_WAIT] = {"wait", "spin", CHOICE(startup.wait, wait_names),
                  .meaning = "how the host waits for the device"},
    [KEY_LOADING] = {"loading", "lazy", "CUDA_MODULE_LOADING",
                     CHOICE(startup.loading, loading_names),
                     .meaning = "load each kernel at its first launch, or all as CUDA starts"},
    [KEY_START] = {"start", "warm", CHOICE(start, start_names),
                   .meaning = "cold takes each sample in a new process, with no warm-up"},
    [KEY_CALL] = {"call", "cudaLaunchKernel", CHOICE(call, call_names),
                  .meaning = "the call to time behind a running kernel"},
    [KEY_CONTROL] = {"control", "sync", CHOICE(control, control_names),
                     .meaning = "how the loop learns that its work is done"},
    [KEY_FILE] = {"file", "", TEXT(own.file), .single = true, .whole = true,
                  .meaning = "the .cu or .ptx file that holds your kernel"},
    [KEY_FUNCTION] = {"function", "", TEXT(own.function), .single = true, .whole = true,
                      .meaning =
                          "its __global__ function, or a host function that takes a stream first"},
    [KEY_OTHER_FILE] = {"other_file", "", TEXT(other.file), .single = true, .whole = true,
                        .meaning = "the file that holds a second kernel, if it is not the same"},
    [KEY_OTHER_FUNCTION] = {"other_function", "", TEXT(other.function), .single = true,
                            .whole = true, .meaning = "a second kernel, to run beside the first"},
    [KEY_INCLUDE] = {"include", "", TEXT(include), .single = true, .whole = true,
                     .meaning = "folders to search for headers, with commas between them"},
    [KEY_DEFINE] = {"define", "", TEXT(define),
                    .meaning = "macros for your file; A=1 B=2, A=2 B=2 sweeps two sets"},
    [KEY_LIBRARIES] = {"libraries", "", TEXT(libraries), .single = true, .whole = true,
                       .meaning =
                           "the toolkit's libraries that your host function calls, such as cublas"},
    [KEY_ARGUMENTS] = {"arguments", "", TEXT(own.arguments), .whole = true,
                       .meaning =
                           "your kernel's arguments, such as: float[4096] random, int 4 or 8"},
    [KEY_OTHER_ARGUMENTS] = {"other_arguments", "", TEXT(other.arguments), .whole = true,
                             .meaning = "the second kernel's arguments"},
    [KEY_STEPS] = {"steps", "kernel", TEXT(steps), .meaning = "what each stream does, in order"},
    [KEY_KERNEL] = {"kernel", "shared", CHOICE(work.kernel, kernel_choices),
                    .meaning = "spin waits on the timer; the others do fixed work"},
    [KEY_GRID] = {"grid", "1", SHAPE(work.grid, INT32_MAX), .per_sm = true,
                  .meaning = "blocks in a kernel, such as 256 or 16x16; 2/SM is two for each SM, "
                             "and count/block follows a pipeline's chunk"},
    [KEY_BLOCK] = {"block", "32", SHAPE(work.block, MOST_IN_A_BLOCK),
                   .meaning = "threads in a block, such as 256 or 8x8x4"},
    [KEY_SHARED] = {"shared", "0", NUMBER(work.shared, SIZE, 0, GIB),
                    .meaning = "shared memory a block, raised to what the kernel needs"},
    [KEY_CLUSTER] = {"cluster", "1", SHAPE(work.cluster, MOST_IN_A_CLUSTER),
                     .meaning = "blocks in a thread-block cluster, such as 4 or 2x2"},
    [KEY_COOPERATIVE] = {"cooperative", "0", NUMBER(work.cooperative, COUNT, 0, 1),
                         .meaning = "1 launches your kernel cooperatively, as grid.sync() needs"},
    [KEY_OTHER_GRID] = {"other_grid", "1", SHAPE(other_work.grid, INT32_MAX), .per_sm = true,
                        .meaning = "grid, for the second kernel"},
    [KEY_OTHER_BLOCK] = {"other_block", "32", SHAPE(other_work.block, MOST_IN_A_BLOCK),
                         .meaning = "block, for the second kernel"},
    [KEY_OTHER_SHARED] = {"other_shared", "0", NUMBER(other_work.shared, SIZE, 0, GIB),
                          .meaning = "shared, for the second kernel"},
    [KEY_OTHER_CLUSTER] = {"other_cluster", "1", SHAPE(other_work.cluster, MOST_IN_A_CLUSTER),
                           .meaning = "cluster, for the second kernel"},
    [KEY_OTHER_COOPERATIVE] = {"other_cooperative", "0",
                               NUMBER(other_work.cooperative, COUNT, 0, 1),
                               .meaning = "cooperative, for the second kernel"},
    [KEY_BUFFER] = {"buffer", "0", NUMBER(work.buffer, COUNT, 0, MOST_INPUTS),
                    .meaning = "which of your kernel's arguments a copy step moves, counted from "
                               "1, as in h2d(buffer=1); 0 is other memory"},
    [KEY_BYTES] = {"bytes", "4KiB", NUMBER(work.bytes, SIZE, 1, LARGEST_BUFFER),
                   .meaning =
                       "size of each copy, memset and allocation; in a pipeline, of all the data"},
    [KEY_HOST_MEMORY] = {"host_memory", "pinned", CHOICE(work.host_memory, host_memory_names),
                         .meaning = "the host's side of each copy step"},
    [KEY_STREAM_KIND] = {"stream_kind", "blocking", CHOICE(stream_kind, stream_kind_names),
                         .meaning = "default puts every worker on the legacy default stream, and "
                                    "per-thread on its host thread's own"},
    [KEY_ORDER] =
        {"order", "depth", CHOICE(order, order_names),
         .meaning =
             "depth issues all of one stream's or chunk's steps first; breadth goes step by step"},
    [KEY_REPEAT] = {"repeat", "1", NUMBER(repeat, COUNT, 1, MOST_OPERATIONS),
                    .meaning = "how many times each stream is given its steps"},
    [KEY_WATCH] = {"watch", "none", CONTROL(watch),
                   .meaning = "the stream whose latency is reported, from the call for its first "
                              "work to the end of its last"},
    [KEY_SMS] = {"sms", "all", CONTROL(sms),
                 .meaning = "8@1 gives stream 1 a green context of 8 SMs, and the others the rest"},
    [KEY_PRIORITY] = {"priority", "none", CONTROL(priority),
                      .meaning = "high@1 gives stream 1 the greatest priority"},
    [KEY_DEPENDENT_LAUNCH] =
        {"dependent_launch", "0", NUMBER(dependent_launch, COUNT, 0, 1),
         .meaning = "1 lets a kernel start before the one ahead of it in its stream has ended"},
    [KEY_LEAD] =
        {"lead", "0", NUMBER(lead, TIME, 0, 60 * SECOND),
         .meaning =
             "with dependent launch, the part of length that needs nothing from the kernel before"},
    [KEY_LENGTH] = {"length", "1ms", NUMBER(work.length, TIME, 0, 60 * SECOND),
                    .meaning = "how long one block of the kernel runs alone; in a pipeline, the "
                               "kernel on all the data"},
    [KEY_LAUNCH] = {"launch", "streams", ROW_OF(launch, launch_modes),
                    .meaning = "how the work is submitted"},
    [KEY_THREADS] = {"threads", "4", NUMBER(threads, COUNT, 1, MOST_THREADS),
                     .meaning = "host threads for launch = threads"},
    [KEY_RESULT] = {"result", "copy", CHOICE(result, result_names),
                    .meaning = "copy results in the join stream, or write them to pinned memory"},
    [KEY_STREAMS] = {"streams", "1..16", NUMBER(streams, COUNT, 1, MOST_STREAMS),
                     .meaning = "worker streams; the join stream is one more"},
    [KEY_ARGUMENT_BYTES] = {"argument_bytes", "16B", NUMBER(argument_bytes, SIZE, 16, 4 * KIB),
                            .meaning = "size of the kernel's arguments, a power of two"},
    [KEY_CPU_TIME] = {"cpu_time", "1ms", NUMBER(cpu_time, TIME, 0, 60 * SECOND),
                      .meaning = "how long a cpu step keeps the host busy"},
    [KEY_CHUNKS] = {"chunks", "32", NUMBER(chunks, COUNT, 1, MOST_STREAMS),
                    .meaning = "equal pieces that the data is cut into"},
    [KEY_ITEMS] = {"items", "16384", NUMBER(items, COUNT, 1, MOST_ITEMS),
                   .meaning =
                       "items on the loop's worklist at the start, or in all of your pipeline"},
    [KEY_EVERY] = {"every", "10", NUMBER(every, COUNT, 1, 1000),
                   .meaning = "passes between checks, when batched or unrolled"},
    [KEY_PASSES] = {"passes", "100", NUMBER(passes, COUNT, 1, 100000),
                    .meaning = "passes that the worklist takes to empty"},
    [KEY_PRECISION] = {"precision", "3%", NUMBER(precision, PERCENT, PERCENT / 1000, 100 * PERCENT),
                       .single = true,
                       .meaning = "sample until the rounds give the median to within this"},
    [KEY_MIN_ROUNDS] = {"min_rounds", "8", NUMBER(min_rounds, COUNT, 1, 1000), .single = true,
                        .meaning = "least rounds of samples a point; an interval needs 6"},
    [KEY_MAX_TIME] = {"max_time", "200ms", NUMBER(max_time, TIME, 0, 3600 * SECOND), .single = true,
                      .meaning = "sampling time a point, after which no extra round starts"},
    [KEY_TIMEOUT] = {"timeout", "60s", NUMBER(timeout, TIME, MILLISECOND, 3600 * SECOND),
                     .single = true,
                     .meaning = "how far a round may overrun its work before it counts as hung"},
    {0},
};
ONE_ROW_EACH(keys, KEY_COUNT);

bool key_find(const char *name, KeyId *id, Error *error) {
    int index = NONE;
    if (!choose_row(&keys->name, sizeof *keys, name, "key", &index, error)) {
        if (strcasecmp(name, "N") == 0)
            APPEND(error->text, "; make's N is the key 'streams'");
        else if (!strstr(error->text, "did you mean"))
            APPEND(error->text, "; `streamlab keys` lists them");
        return false;
    }
    *id = (KeyId)index;
    return true;
}

bool key_is_number(KeyId id) {
    return !key_is_text(id) && !keys[id].words && !keys[id].spelling;
}

bool value_is_spelled(int64_t value) {
    return value_has_sides(value) || value >= CHUNK_GRID;
}

bool key_is_text(KeyId id) {
    return keys[id].text_size > 0;
}

char *point_text(const Point *point, KeyId id) {
    return (char *)point + keys[id].offset;
}

bool key_in_range(KeyId id, int64_t value, Error *error) {
    const Key *key = &keys[id];
    if (value < key->least)
        return FAIL(error, "%s is too small: the least is %s",
                    quantity_text(key->quantity, value).text, key_text(id, key->least).text);
    if (value > key->most)
        return FAIL(error, "%s is over the limit of %s", quantity_text(key->quantity, value).text,
                    key_text(id, key->most).text);
    return true;
}

// Where "/SM" or "per SM" starts, if it ends the text; or NULL.
static const char *per_sm_suffix(const char *text) {
    const char *suffix = strchr(text, '/') ? strchr(text, '/') : strcasestr(text, "per");
    const char *unit = suffix ? suffix + (*suffix == '/' ? 1 : strlen("per")) : "";
    return strcasecmp(unit + strspn(unit, " "), "SM") == 0 ? suffix : NULL;
}

static bool parse_grid(const char *text, int64_t *grid, Error *error) {
    enum { MOST_FOR_AN_SM = 500000 }; // so that the grid can be launched on any GPU
    const char *suffix = per_sm_suffix(text);
    if (!suffix && strcasestr(text, "SM"))
        return FAIL(error, "'%.60s' is not a grid: write 2/SM for two blocks on each SM", text);
    char *number = new_text("%.*s", suffix ? (int)(suffix - text) : INT_MAX, text);
    bool ok = quantity_parse(QUANTITY_COUNT, trim(number), grid, error) &&
              key_in_range(KEY_GRID, *grid, error) &&
              (!suffix || *grid <= MOST_FOR_AN_SM ||
               FAIL(error, "%.60s is over the limit of %d/SM", text, MOST_FOR_AN_SM));
    *grid += suffix ? PER_SM : 0;
    free(number);
    return ok;
}

bool key_parse(KeyId id, const char *text, int64_t *value, Error *error) {
    if (keys[id].per_sm && is_formula(text))
        return chunk_grid_parse(text, value, error);
    if (keys[id].sides && is_shape(text))
        return shape_parse(text, keys[id].most, value, error);
    if (keys[id].sides && is_misspelled_shape(text))
        return FAIL(error, "'%.60s' is not a shape: write its sides as in 16x16", text);
    if (keys[id].per_sm)
        return parse_grid(text, value, error);
    if (keys[id].spelling)
        return keys[id].spelling->parse(text, value, error);
    if (key_is_number(id) && keys[id].most == 1 && isalpha((unsigned char)*text))
        return FAIL(error, "write 0 or 1, not '%.60s'", text);
    if (key_is_number(id))
        return quantity_parse(keys[id].quantity, text, value, error) &&
               key_in_range(id, *value, error);
    int index = NONE;
    bool found = choose_row(keys[id].words, keys[id].stride, text, "value", &index, error);
    *value = index;
    return found;
}

Label key_text(KeyId id, int64_t value) {
    const Key *key = &keys[id];
    if (key->spelling)
        return key->spelling->text(value);
    if (key->sides && value_has_sides(value))
        return shape_text(value);
    if (key->per_sm && value >= CHUNK_GRID)
        return chunk_grid_text(value);
    if (key->per_sm && value > PER_SM)
        return label("%ld/SM", (long)(value - PER_SM));
    return key->words ? label("%s", word_at(key->words, key->stride, (int)value))
                      : quantity_text(key->quantity, value);
}

static Sides *sides_in(const Point *point, KeyId id) {
    return (Sides *)((char *)point + keys[id].sides);
}

int64_t point_amount(const Point *point, KeyId id) {
    return *(const int64_t *)((const char *)point + keys[id].offset);
}

int64_t point_get(const Point *point, KeyId id) {
    int64_t amount = point_amount(point, id);
    return keys[id].sides ? shape_value(amount, *sides_in(point, id)) : amount;
}

void point_set(Point *point, KeyId id, int64_t value) {
    *(int64_t *)((char *)point + keys[id].offset) = keys[id].sides ? shape_count(value) : value;
    if (keys[id].sides)
        *sides_in(point, id) = shape_sides(value);
}

bool points_differ_in(const Point *a, const Point *b, KeyId id) {
    return key_is_text(id) ? strcmp(point_text(a, id), point_text(b, id)) != 0
                           : point_get(a, id) != point_get(b, id);
}

KeySet point_differences(const Point *a, const Point *b) {
    KeySet different = 0;
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if (points_differ_in(a, b, id))
            different |= KEY_BIT(id);
    return different;
}

// With one worker there is nothing to share out or to put in order, and a default stream is one
// stream already.
static Point plainest_form(const Point *point) {
    Point plain = *point;
    if (kinds[point->kind].chunked)
        plain.streams = MIN(point->streams, point->chunks);
    if (point_worker_count(point) == 1)
        plain.order = ORDER_DEPTH;
    bool has_controls =
        (point->priority || point->sms) && !(idle_keys(point) & STREAM_CONTROL_KEYS);
    bool is_plain =
        (launch_of(point)->threads && point->streams == 1) ||
        (launch_of(point)->one_stream && (point->streams == 1 || !point_creates_streams(point)));
    if (is_plain && !has_controls) {
        plain.launch = LAUNCH_STREAMS;
        plain.priority = plain.sms = 0;
    }
    return plain;
}

// A key that the kind does not take still counts: a pipeline's references have other steps.
bool points_do_the_same(const Point *a, const Point *b) {
    Point plain_a = plainest_form(a);
    Point plain_b = plainest_form(b);
    return !(point_differences(&plain_a, &plain_b) & ~(idle_keys(&plain_a) & kinds[a->kind].keys));
}

Description point_value(const Point *point, KeyId id) {
    Description value;
    SET_TEXT(value.text, "%s",
             key_is_text(id) ? point_text(point, id) : key_text(id, point_get(point, id)).text);
    return value;
}

Description environment_value(const Point *point, KeyId id) {
    Description value = point_value(point, id);
    for (char *letter = value.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return value;
}

Description keys_describe(const Point *point, KeySet shown) {
    Description description = {""};
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        if (!(shown & KEY_BIT(id)))
            continue;
        const char *quote =
            key_is_text(id) || (keys[id].per_sm && point_get(point, id) >= CHUNK_GRID) ? "'" : "";
        APPEND(description.text, "%s%s=%s%s%s", description.text[0] ? " " : "", keys[id].name,
               quote, point_value(point, id).text, quote);
    }
    return description;
}

Description point_describe(const Point *point, KeySet shown) {
    return keys_describe(point, shown & ~idle_keys(point));
}
