#include "bench/shapes.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "experiment/config/build.h"
#include "support/points.h"

#define MOST_WORK_US 300e3

static double fraction(unsigned *seed) {
    return rand_r(seed) / (RAND_MAX + 1.0);
}

static bool chance(unsigned *seed, int percent) {
    return 100 * fraction(seed) < percent;
}

static int64_t below(unsigned *seed, int64_t limit) {
    return (int64_t)(fraction(seed) * (double)limit);
}

static int64_t log_uniform(unsigned *seed, int64_t least, int64_t most) {
    return llround((double)least * pow((double)most / (double)least, fraction(seed)));
}

static Label random_step(unsigned *seed, Action action, int64_t streams) {
    Label step = label("%s", actions[action].name);
    if ((actions[action].takes & TAKES_LENGTH) && chance(seed, 20))
        APPEND(step.text, "(length=%ldus)", (long)log_uniform(seed, 5, 5000));
    if (chance(seed, 5))
        APPEND(step.text, "@default");
    else if (chance(seed, 5))
        APPEND(step.text, "@%ld", (long)below(seed, streams));
    return step;
}

// One to four steps, of which one is sure to be a kernel. Some are a consumer's, after a producer.
static Point with_random_steps(unsigned *seed, int64_t streams) {
    char steps[STEPS_SIZE] = "";
    int64_t count = 1 + below(seed, 4);
    int64_t sure = below(seed, count);
    if (chance(seed, 12))
        SET_TEXT(steps, "kernel@0 signal(ready)@0 wait(ready)%s",
                 chance(seed, 50) ? "" : label("@%ld", (long)below(seed, streams)).text);
    for (int64_t i = 0; i < count; i++) {
        Action action = i == sure || chance(seed, 20) ? DO_KERNEL : (Action)below(seed, DO_RECORD);
        APPEND(steps, " %s", random_step(seed, action, streams).text);
    }
    return point_with("streams=%ld; steps=%s", (long)streams, steps);
}

static Work random_work(unsigned *seed) {
    Work work = {.kernel = below(seed, KERNEL_MEMORY + 1)};
    work.length = log_uniform(seed, 5, 5000) * MICROSECOND;
    work.grid = chance(seed, 40) ? 1 : log_uniform(seed, 2, 2000);
    work.block = 32 << below(seed, 6);
    work.shared = chance(seed, 75) ? 0 : log_uniform(seed, 1, 160) * KIB;
    work.bytes = log_uniform(seed, 1, 16 * KIB) * KIB;
    work.host_memory = chance(seed, 25);
    return work;
}

static void add_controls(unsigned *seed, Point *point) {
    int stream = (int)below(seed, point->streams);
    point->repeat = chance(seed, 20) ? log_uniform(seed, 2, 32) : 1;
    point->priority = chance(seed, 12) ? control_for(stream, 0) : 0;
    point->sms = chance(seed, 8) ? control_for(stream, 8 * (1 + below(seed, 6))) : 0;
    point->watch = chance(seed, 15) ? control_for(stream, 0) : 0;
    point->dependent_launch = chance(seed, point->repeat > 1 ? 40 : 8);
    point->lead = point->dependent_launch * below(seed, point->work.length / 2000) * MICROSECOND;
    point->stream_kind = chance(seed, 4) ? STREAM_PER_THREAD : point->stream_kind;
}

Point random_shape(unsigned *seed) {
    for (;;) {
        Point point = with_random_steps(seed, log_uniform(seed, 1, 256));
        point.work = random_work(seed);
        point.launch = chance(seed, 60) ? LAUNCH_STREAMS : 1 + below(seed, LAUNCH_FUSED);
        point.result = chance(seed, 15);
        point.order = chance(seed, 30);
        point.stream_kind = chance(seed, 5) ? STREAM_DEFAULT : chance(seed, 30);
        point.startup.connections = chance(seed, 70) ? 8 : 1 << below(seed, 6);
        add_controls(seed, &point);
        Error impossible;
        if (plan_is_possible(&point, &impossible) && rough_serial_us(&point) < MOST_WORK_US)
            return point;
    }
}
