#include "experiment/config/steps.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "experiment/config/chunks.h"
#include "experiment/config/kinds.h"
#include "kernels.h"

#define SPACES " \t"
enum { DATA_BLOCK = 256, DATA_MOST_BLOCKS = 1024 };

// The keys that mean something to a step.
static KeySet keys_of(Action action) {
    const KeySet shape = KEY_BIT(KEY_KERNEL) | SHAPE_KEYS | OWN_SHAPE_KEYS;
    unsigned takes = actions[action].takes;
    return (takes & TAKES_SHAPE ? shape : 0) | (takes & TAKES_LENGTH ? KEY_BIT(KEY_LENGTH) : 0) |
           (takes & TAKES_BYTES ? KEY_BIT(KEY_BYTES) : 0) |
           (takes & TAKES_HOST_MEMORY ? KEY_BIT(KEY_HOST_MEMORY) | KEY_BIT(KEY_BUFFER) : 0);
}

const char *step_word(const Step *step) {
    return step->is_other ? OTHER_STEP : step_name_of(step->action);
}

// Cuts off the text up to one of `stops`, and moves past it and any spaces.
static char *take_until(const char **text, const char *stops) {
    size_t length = strcspn(*text, stops);
    char *taken = must_exist(strndup(*text, length));
    *text += length;
    *text += strspn(*text, SPACES);
    return taken;
}

static bool parse_action(const char **text, Step *step, Error *error) {
    const char *names[STEP_ACTION_COUNT + 2] = {[STEP_ACTION_COUNT] = OTHER_STEP};
    for (int i = 0; i < STEP_ACTION_COUNT; i++)
        names[i] = step_name_of((Action)i);
    const char *start = *text;
    char *name = take_until(text, SPACES "(@");
    int index = NONE;
    bool ok = *name ? choose_word(names, name, "step", &index, error)
                    : FAIL(error, "expected a step's name before '%.20s'", start);
    step->is_other = index == STEP_ACTION_COUNT;
    step->action = step->is_other ? DO_KERNEL : (Action)index;
    free(name);
    return ok;
}

// A value runs up to the next key's name, so that "5 ms" stays in one piece.
static size_t value_length(const char *text) {
    size_t length = strcspn(text, "=");
    if (!text[length])
        return length;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    while (length > 0 && !strchr(SPACES ",", text[length - 1]))
        length--;
    while (length > 0 && strchr(SPACES ",", text[length - 1]))
        length--;
    return length;
}

static bool set_override(Step *step, char *name, char *text, Error *error) {
    KeyId id = KEY_COUNT;
    if (!key_find(trim(name), &id, error))
        return false;
    if (!(keys_of(step->action) & KEY_BIT(id)) || (step->is_other && id == KEY_KERNEL))
        return FAIL(error, "%s means nothing to this step", keys[id].name);
    if (step->overrides & KEY_BIT(id))
        return FAIL(error, "%s is set twice", keys[id].name);
    if (keys[id].sides && strchr(text, ','))
        return FAIL(error,
                    "'%.60s': a step takes one value a key, and a shape is written as in 16x16",
                    text);
    if (strchr(text, ',') || strstr(text, ".."))
        return FAIL(error, "'%.60s': a step takes one value a key, and a decimal point is '.'",
                    text);
    int64_t value = 0;
    if (!key_parse(id, unquote(text), &value, error))
        return FAIL_IN(error, "%s", keys[id].name);
    Point holder = {.work = step->work};
    point_set(&holder, id, value);
    step->work = holder.work;
    step->overrides |= KEY_BIT(id);
    return true;
}

static bool parse_overrides(const char *text, Step *step, Error *error) {
    bool ok = true;
    while (ok && *(text += strspn(text, SPACES ","))) {
        if (!strchr(text, '='))
            return FAIL(error, "expected key=value, not '%.60s'", text);
        char *name = take_until(&text, "=");
        char *value = must_exist(strndup(text + 1, value_length(text + 1)));
        text += 1 + strlen(value);
        ok = set_override(step, name, value, error);
        free(name);
        free(value);
    }
    return ok;
}

static bool parse_name(const char *name, Step *step, Error *error) {
    size_t length = 0;
    for (; length < sizeof step->name - 1 &&
           (isalnum((unsigned char)name[length]) || name[length] == '_' || name[length] == '-');
         length++)
        step->name[length] = (char)tolower((unsigned char)name[length]);
    return (length > 0 && !name[length]) ||
           FAIL(error, "'%.60s' is not a name: use up to %zu letters, digits, '_' and '-'", name,
                sizeof step->name - 1);
}

// They hold a signal's name, or the keys that any other step may set for itself.
static bool parse_brackets(const char **text, Step *step, Error *error) {
    bool takes_name = actions[step->action].takes & TAKES_NAME;
    if (**text != '(')
        return !takes_name ||
               FAIL(error, "it needs a name, as in %s(ready)", step_name_of(step->action));
    ++*text;
    char *inside = take_until(text, ")");
    bool ok =
        (**text || FAIL(error, "')' is missing")) &&
        (takes_name ? parse_name(trim(inside), step, error) : parse_overrides(inside, step, error));
    if (ok)
        *text += 1 + strspn(*text + 1, SPACES);
    free(inside);
    return ok;
}

static bool parse_target(const char **text, Step *step, Error *error) {
    *text += 1 + strspn(*text + 1, SPACES);
    char *name = take_until(text, SPACES);
    int64_t stream = ON_DEFAULT_STREAM;
    bool ok = strcasecmp(name, "default") == 0 ||
              (quantity_parse(QUANTITY_COUNT, name, &stream, error) && stream < MOST_STREAMS) ||
              FAIL(error, "'@%.40s' names no stream: write @0 to @%d, or @default, after any (...)",
                   name, MOST_STREAMS - 1);
    step->target = (int)stream;
    free(name);
    return ok;
}

static bool parse_step(const char **text, Step *step, Error *error) {
    *step = (Step){.target = ON_EVERY_STREAM};
    if (!parse_action(text, step, error))
        return false;
    if (!parse_brackets(text, step, error) || (**text == '@' && !parse_target(text, step, error)))
        return FAIL_IN(error, "%s", step_word(step));
    return true;
}

bool steps_parse(const char *text, Steps *steps, Error *error) {
    text += strspn(text, SPACES);
    for (steps->count = 0; *text; steps->count++) {
        if (steps->count == MOST_STEPS)
            return FAIL(error, "over the limit of %d steps", MOST_STEPS);
        if (!parse_step(&text, &steps->at[steps->count], error))
            return false;
    }
    return steps->count > 0 || FAIL(error, "there are no steps");
}

Description step_text(const Step *step) {
    Description result;
    SET_TEXT(result.text, "%s", step_word(step));
    if (*step->name)
        APPEND(result.text, "(%s)", step->name);
    if (step->overrides)
        APPEND(result.text, "(%s)",
               keys_describe(&(Point){.work = step->work}, step->overrides).text);
    if (step->target == ON_DEFAULT_STREAM)
        APPEND(result.text, "@default");
    else if (step->target != ON_EVERY_STREAM)
        APPEND(result.text, "@%d", step->target);
    return result;
}

bool steps_text(const Steps *steps, char text[STEPS_SIZE], Error *error) {
    text[0] = '\0';
    for (int i = 0; i < steps->count; i++) {
        Description step = step_text(&steps->at[i]);
        if (strlen(text) + 1 + strlen(step.text) >= STEPS_SIZE)
            return FAIL(error, "the steps are over the limit of %d characters", STEPS_SIZE - 1);
        append(text, STEPS_SIZE, "%s%s", i ? " " : "", step.text);
    }
    return true;
}

// A pipeline's bytes and length are those of all the data, and each chunk has its share.
static Work chunk_work(const Point *point) {
    Work work = point->work;
    work.kernel = KERNEL_DATA;
    work.bytes = roundup(howmany(work.bytes, point->chunks), DATA_ENTRY_BYTES);
    work.length /= point->chunks;
    work.block = DATA_BLOCK;
    work.grid = MIN(DATA_MOST_BLOCKS, howmany(work.bytes / DATA_ENTRY_BYTES, DATA_BLOCK));
    return work;
}

static Work work_for(const Step *step, const Point *point) {
    if (is_own_pipeline(point)) {
        Chunks chunks = chunks_of(point);
        return chunk_launch(&chunks, chunk_at(&chunks, 0));
    }
    return step->is_other               ? point->other_work
           : kinds[point->kind].chunked ? chunk_work(point)
                                        : point->work;
}

static void fill_in(Step *step, const Point *point) {
    Point from = {.work = work_for(step, point)};
    if (has_own_work(point) && step->action == DO_KERNEL &&
        !(step->overrides & KEY_BIT(KEY_KERNEL))) {
        from.work.kernel = step->is_other ? KERNEL_OTHER : KERNEL_OWN;
        from.work.length = 0;
    }
    if ((kinds[point->kind].keys & KEY_BIT(KEY_CPU_TIME)) && step->action == DO_CPU)
        from.work.length = point->cpu_time;
    KeySet taken = keys_of(step->action) & ~step->overrides;
    if (from.work.kernel == KERNEL_DATA)
        taken |= KEY_BIT(KEY_BYTES);
    Point merged = {.work = step->work};
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if (taken & KEY_BIT(id))
            point_set(&merged, id, point_get(&from, id));
    step->work = merged.work;
}

// The other kernel's, for a copy in a stream that runs only that one.
static KernelId owner_of_buffer(const Steps *steps, const Step *copy) {
    bool runs[KERNEL_OTHER + 1] = {false};
    for (const Step *step = steps->at; step < steps->at + steps->count; step++)
        if (step->action == DO_KERNEL && (copy->target < 0 || step_runs_on(step, copy->target)))
            runs[step->work.kernel] = true;
    return runs[KERNEL_OTHER] && !runs[KERNEL_OWN] ? KERNEL_OTHER : KERNEL_OWN;
}

// A copy of a kernel's buffer moves all of it, or in a pipeline the largest chunk's part. With no
// such buffer it moves nothing.
static void size_by_buffer(const Point *point, const Steps *steps, Step *copy) {
    copy->work.kernel = owner_of_buffer(steps, copy);
    Inputs inputs = inputs_of(point, (KernelId)copy->work.kernel);
    const Input *buffer = inputs_buffer(&inputs, copy->work.buffer);
    Chunks chunks = chunks_of(point);
    copy->work.bytes =
        !buffer ? 0
        : chunks.count == 0
            ? input_bytes(buffer)
            : chunk_elements(&chunks, buffer, chunk_at(&chunks, 0)).count * buffer->type->size;
}

// In the user's pipeline, a copy step that names no buffer stands for a copy of each buffer that
// goes its way.
static Steps with_a_copy_for_each_buffer(const Steps *steps, const Point *point) {
    Inputs inputs = inputs_of(point, KERNEL_OWN);
    Steps all = {.count = 0};
    for (const Step *step = steps->at; step < steps->at + steps->count; step++) {
        bool stands_for_all = action_is_copy(step->action) && step->work.buffer == 0;
        if (!stands_for_all && all.count < MOST_STEPS)
            all.at[all.count++] = *step;
        Direction direction = step->action == DO_H2D ? DIRECTION_IN : DIRECTION_OUT;
        for (int i = 0; stands_for_all && i < inputs.value_count; i++)
            if ((inputs.values[i].direction & direction) && all.count < MOST_STEPS)
                all.at[all.count++] = (Step){step->action, ON_EVERY_STREAM, KEY_BIT(KEY_BUFFER),
                                             .work.buffer = inputs.values[i].argument + 1};
    }
    return all;
}

Steps point_steps(const Point *point) {
    Steps steps;
    Error error;
    bool parsed = steps_parse(point->steps, &steps, &error);
    assert(parsed && "a point holds only what steps_text() wrote");
    (void)parsed;
    if (is_own_pipeline(point))
        steps = with_a_copy_for_each_buffer(&steps, point);
    for (int i = 0; i < steps.count; i++)
        fill_in(&steps.at[i], point);
    for (int i = 0; i < steps.count; i++)
        if (steps.at[i].work.buffer > 0)
            size_by_buffer(point, &steps, &steps.at[i]);
    return steps;
}

KeySet keys_no_step_takes(const Point *point) {
    KeySet untaken = 0;
    for (Action action = 0; (int)action < STEP_ACTION_COUNT; action++)
        untaken |= keys_of(action);
    Steps steps = point_steps(point);
    for (const Step *step = steps.at; step < steps.at + steps.count; step++)
        if (!step->is_other)
            untaken &= ~(keys_of(step->action) & ~step->overrides);
    return untaken;
}

bool has_step(const Steps *steps, Action action) {
    for (int i = 0; i < steps->count; i++)
        if (steps->at[i].action == action)
            return true;
    return false;
}

KeySet unused_keys(const Point *point) {
    return idle_keys(point) | (kinds[point->kind].planned ? keys_no_step_takes(point) : 0);
}
