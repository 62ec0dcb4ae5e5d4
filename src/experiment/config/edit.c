#include "experiment/config/edit.h"

#include <sys/param.h>

static Point with_steps(const Point *point, const Steps *steps) {
    Point changed = *point;
    Error too_long;
    return steps->count > 0 && steps_text(steps, changed.steps, &too_long) ? changed : *point;
}

typedef int64_t Change(int64_t old, int64_t operand);

// A shape whose count stays the same keeps its sides.
static void change_key(Point *point, KeyId key, Change *change, int64_t operand) {
    int64_t changed = change(point_amount(point, key), operand);
    if (changed != point_amount(point, key))
        point_set(point, key, changed);
}

static Point with_change(const Point *point, KeyId key, Change *change, int64_t operand) {
    Point changed = *point;
    change_key(&changed, key, change, operand);
    Steps steps = point_steps(point);
    for (Step *step = steps.at; step < steps.at + steps.count; step++) {
        if (!(step->overrides & KEY_BIT(key)))
            continue;
        Point holder = {.work = step->work};
        change_key(&holder, key, change, operand);
        step->work = holder.work;
    }
    return with_steps(&changed, &steps);
}

static int64_t replace(int64_t old, int64_t value) {
    (void)old;
    return value;
}

static int64_t cap(int64_t old, int64_t most) {
    return MIN(old, most);
}

static int64_t multiply(int64_t old, int64_t factor) {
    return MIN(old * factor, keys[KEY_BLOCK].most);
}

static int64_t divide(int64_t old, int64_t factor) {
    return howmany(old, factor);
}

static int64_t to_blocks(int64_t grid, int64_t sms) {
    return blocks_in(grid, (int)sms);
}

Point with_sms(const Point *point, int sms) {
    Point counted = with_change(point, KEY_GRID, to_blocks, sms);
    change_key(&counted, KEY_OTHER_GRID, to_blocks, sms);
    return counted;
}

Point with_key(const Point *point, KeyId key, int64_t value) {
    return with_change(point, key, replace, value);
}

Point with_at_most(const Point *point, KeyId key, int64_t most) {
    return with_change(point, key, cap, most);
}

Point with_merged_blocks(const Point *point, int64_t factor) {
    Point larger = with_change(point, KEY_BLOCK, multiply, factor);
    return with_change(&larger, KEY_GRID, divide, factor);
}

Point without_steps(const Point *point, Action one, Action another) {
    Steps steps = point_steps(point);
    int kept = 0;
    for (int i = 0; i < steps.count; i++)
        if (steps.at[i].action != one && steps.at[i].action != another)
            steps.at[kept++] = steps.at[i];
    steps.count = kept;
    return with_steps(point, &steps);
}

Point without_default_stream(const Point *point) {
    Steps steps = point_steps(point);
    for (Step *step = steps.at; step < steps.at + steps.count; step++)
        if (step->target == ON_DEFAULT_STREAM)
            step->target = ON_EVERY_STREAM;
    Point changed = with_steps(point, &steps);
    if (!point_creates_streams(&changed))
        changed.stream_kind = STREAM_BLOCKING;
    return changed;
}

Point with_first_streams_swapped(const Point *point) {
    Steps steps = point_steps(point);
    for (Step *step = steps.at; step < steps.at + steps.count; step++)
        step->target = step->target == 0 || step->target == 1 ? 1 - step->target : step->target;
    return with_steps(point, &steps);
}

Point with_query_after_kernels(const Point *point) {
    Steps steps = point_steps(point);
    Steps flushed = {.count = 0};
    for (const Step *step = steps.at; step < steps.at + steps.count; step++) {
        if (flushed.count + 2 > MOST_STEPS)
            return *point;
        flushed.at[flushed.count++] = *step;
        if (step->action == DO_KERNEL)
            flushed.at[flushed.count++] = (Step){.action = DO_QUERY, .target = step->target};
    }
    return with_steps(point, &flushed);
}

// Moves the chosen steps to the end, keeping the order within both parts.
static Point with_steps_last(const Point *point, const Steps *steps, const bool *chosen) {
    Steps moved = {.count = 0};
    for (int last = 0; last <= 1; last++)
        for (int i = 0; i < steps->count; i++)
            if (chosen[i] == last)
                moved.at[moved.count++] = steps->at[i];
    Point changed = with_steps(point, &moved);
    changed.order = ORDER_BREADTH;
    return changed;
}

Point with_cpu_last(const Point *point) {
    Steps steps = point_steps(point);
    bool chosen[MOST_STEPS] = {false};
    for (int i = 0; i < steps.count; i++)
        chosen[i] = steps.at[i].action == DO_CPU;
    return with_steps_last(point, &steps, chosen);
}

// Only when the streams have steps of their own, since a stream's steps must keep their order.
Point with_largest_copy_last(const Point *point) {
    Steps steps = point_steps(point);
    const Step *largest = NULL;
    int64_t smallest = INT64_MAX;
    for (const Step *step = steps.at; step < steps.at + steps.count; step++) {
        if (!action_is_copy(step->action))
            continue;
        largest = !largest || step->work.bytes > largest->work.bytes ? step : largest;
        smallest = MIN(smallest, step->work.bytes);
    }
    if (!largest || largest->target < 0 || largest->work.bytes == smallest)
        return *point;
    bool chosen[MOST_STEPS] = {false};
    for (int i = (int)(largest - steps.at); i < steps.count; i++) {
        if (steps.at[i].target < 0)
            return *point;
        chosen[i] = steps.at[i].target == largest->target;
    }
    return with_steps_last(point, &steps, chosen);
}
