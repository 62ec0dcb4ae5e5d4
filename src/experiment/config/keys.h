// The one table of keys. It drives the config reader, the command line, the help and the CSV.
#pragma once

#include <stddef.h>

#include "base/units.h"
#include "experiment/config/controls.h"
#include "experiment/config/formula.h"
#include "experiment/config/point.h"

// In sweep order: the last key changes fastest. Start-up keys change slowest, to save processes.
typedef enum {
    KEY_KIND,
    KEY_CONNECTIONS,
    KEY_LAUNCH_BLOCKING,
    KEY_WAIT,
    KEY_LOADING,
    KEY_START,
    KEY_CALL,
    KEY_CONTROL,
    KEY_FILE,
    KEY_FUNCTION,
    KEY_OTHER_FILE,
    KEY_OTHER_FUNCTION,
    KEY_INCLUDE,
    KEY_DEFINE,
    KEY_LIBRARIES,
    KEY_ARGUMENTS,
    KEY_OTHER_ARGUMENTS,
    KEY_STEPS,
    KEY_KERNEL,
    KEY_GRID,
    KEY_BLOCK,
    KEY_SHARED,
    KEY_CLUSTER,
    KEY_COOPERATIVE,
    KEY_OTHER_GRID,
    KEY_OTHER_BLOCK,
    KEY_OTHER_SHARED,
    KEY_OTHER_CLUSTER,
    KEY_OTHER_COOPERATIVE,
    KEY_BUFFER,
    KEY_BYTES,
    KEY_HOST_MEMORY,
    KEY_STREAM_KIND,
    KEY_ORDER,
    KEY_REPEAT,
    KEY_WATCH,
    KEY_SMS,
    KEY_PRIORITY,
    KEY_DEPENDENT_LAUNCH,
    KEY_LEAD,
    KEY_LENGTH,
    KEY_LAUNCH,
    KEY_THREADS,
    KEY_RESULT,
    KEY_STREAMS,
    KEY_ARGUMENT_BYTES,
    KEY_CPU_TIME,
    KEY_CHUNKS,
    KEY_ITEMS,
    KEY_EVERY,
    KEY_PASSES,
    KEY_PRECISION,
    KEY_MIN_ROUNDS,
    KEY_MAX_TIME,
    KEY_TIMEOUT,
    KEY_COUNT,
} KeyId;

typedef struct {
    const char *name;
    const char *fallback;    // the default, as a config would write it
    const char *environment; // a variable that replaces the default
    const char *meaning;
    const char *const *words; // the choices; NULL for a number or text
    size_t stride;            // see NAMES_IN
    const Spelling *spelling; // for a key that names a stream; or NULL
    size_t text_size;         // 0 unless its value is text
    size_t offset;            // in Point
    size_t sides;             // likewise, for a count that can have sides; or 0
    int64_t least, most;
    Quantity quantity;
    bool single; // takes no list or range
    bool whole;  // its commas are a part of its text
    bool per_sm; // it can be given for each SM
} Key;

extern const Key keys[];

// "grid = 2/SM" is held as PER_SM + 2, until a device is known.
#define PER_SM (INT64_C(1) << 40)

static inline int64_t blocks_in(int64_t grid, int sms) {
    return grid > PER_SM && grid < CHUNK_GRID ? (grid - PER_SM) * sms : grid;
}

bool key_find(const char *name, KeyId *id, Error *error);
bool key_is_number(KeyId id);

// Whether the value of such a key is written as more than a number, as 16x16 and count/block are.
bool value_is_spelled(int64_t value);

bool key_is_text(KeyId id);
// For a key whose value is text.
char *point_text(const Point *point, KeyId id);

// These serve the other keys. The value of a count with sides is as shape.h encodes it.
bool key_parse(KeyId id, const char *text, int64_t *value, Error *error);
bool key_in_range(KeyId id, int64_t value, Error *error);
Label key_text(KeyId id, int64_t value);
int64_t point_get(const Point *point, KeyId id);
// As a number to sort or draw by: for 16x16, 256.
int64_t point_amount(const Point *point, KeyId id);
void point_set(Point *point, KeyId id, int64_t value);

// Sets of keys, one bit a key.
typedef uint64_t KeySet;
_Static_assert(KEY_COUNT < 64, "too many keys for a KeySet");
#define KEY_BIT(id) ((KeySet)1 << (id))
#define STARTUP_KEYS                                                               \
    (KEY_BIT(KEY_CONNECTIONS) | KEY_BIT(KEY_LAUNCH_BLOCKING) | KEY_BIT(KEY_WAIT) | \
     KEY_BIT(KEY_LOADING))
#define SHAPE_KEYS (KEY_BIT(KEY_GRID) | KEY_BIT(KEY_BLOCK) | KEY_BIT(KEY_SHARED))
#define OWN_SHAPE_KEYS (KEY_BIT(KEY_CLUSTER) | KEY_BIT(KEY_COOPERATIVE))
#define STREAM_CONTROL_KEYS (KEY_BIT(KEY_PRIORITY) | KEY_BIT(KEY_SMS))
#define SAMPLING_KEYS                                                           \
    (KEY_BIT(KEY_PRECISION) | KEY_BIT(KEY_MIN_ROUNDS) | KEY_BIT(KEY_MAX_TIME) | \
     KEY_BIT(KEY_TIMEOUT))

bool points_differ_in(const Point *a, const Point *b, KeyId id);
KeySet point_differences(const Point *a, const Point *b);
// Whether they make the same calls, as one stream does in any order.
bool points_do_the_same(const Point *a, const Point *b);

typedef struct {
    char text[STEPS_SIZE + 512];
} Description;

// One key's value: "10us".
Description point_value(const Point *point, KeyId id);
// The same in capitals, as CUDA spells it, for a key that reaches CUDA through the environment.
Description environment_value(const Point *point, KeyId id);

// Some keys as the command line takes them: "length=10us streams=16".
Description keys_describe(const Point *point, KeySet shown);
// The same, with idle keys left out.
Description point_describe(const Point *point, KeySet shown);
