#include "support/points.h"

#include "base/alloc.h"
#include "experiment/config/build.h"
#include "experiment/config/steps.h"

static Description random_step(int (*below)(int limit), int streams) {
    Action action = below(2) ? DO_KERNEL : (Action)below(DO_RECORD);
    Description step;
    SET_TEXT(step.text, "%s", actions[action].name);
    if (action == DO_KERNEL && below(3) == 0)
        APPEND(step.text, "(length=%dus grid=%d)", below(300), 1 + below(2000));
    else if (action == DO_KERNEL && below(4) == 0)
        APPEND(step.text, "(block=%d shared=%dKiB grid=%d)", 32 << below(6), below(2) * below(200),
               1 + below(300));
    if (action == DO_MEMSET && below(2))
        APPEND(step.text, "(bytes=%dMiB)", 1 + below(500));
    if (action_is_copy(action) && below(2))
        APPEND(step.text, "(bytes=%dKiB)", 1 + below(20000));
    if (below(6) == 0)
        APPEND(step.text, "@%s", below(2) ? "default" : label("%d", below(streams)).text);
    return step;
}

Point random_point(int (*below)(int limit)) {
    int streams = 1 + below(20);
    char steps[STEPS_SIZE] = "";
    if (below(6) == 0)
        SET_TEXT(steps, "%s kernel@0 signal(a)%s wait(a)%s", below(2) ? "" : "wait(a)@1",
                 below(2) ? "@0" : "", below(2) ? "@0" : "");
    for (int count = 1 + below(4); count > 0; count--)
        APPEND(steps, " %s", random_step(below, streams).text);
    Point point = point_with("streams=%d; steps=%s; length=%dus", streams, steps, below(2000));
    static const KeyId choices[] = {KEY_LAUNCH,      KEY_RESULT,      KEY_ORDER,
                                    KEY_STREAM_KIND, KEY_HOST_MEMORY, KEY_KERNEL};
    for (int i = 0; i < COUNT_OF(choices); i++) {
        int words = 1;
        while (keys[choices[i]].words[words])
            words++;
        point_set(&point, choices[i], below(2) ? 0 : below(words));
    }
    point.repeat = below(6) ? 1 : 1 + below(3);
    point.priority = below(8) ? 0 : control_for(below(streams), 0);
    point.sms = below(8) ? 0 : control_for(below(streams), 8 << below(3));
    point.watch = below(6) ? 0 : control_for(below(streams), 0);
    point.dependent_launch = below(6) == 0;
    point.lead = point.dependent_launch * below(500) * MICROSECOND;
    return point;
}

Timeline untimed_timeline(const Point *point, const AloneTimes *alone_times) {
    Plan plan = plan_build(point);
    OpTimes *times = NEW(OpTimes, plan.op_count);
    Timeline timeline = layout_timeline(&plan, alone_times, times);
    free(times);
    plan_free(&plan);
    return timeline;
}
