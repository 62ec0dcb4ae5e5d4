// Asking the CUDA side, as the GPU child does.
#pragma once

#include "experiment/measure/protocol.h"
#include "support/testing.h"

static inline Reply ask(Question question, Point point, AloneTimes alone_times,
                        Timeline *timeline) {
    Reply reply = {0};
    Timeline unused = {0};
    backend_answer(&(Request){question, 0, point, .alone_times = alone_times}, &reply,
                   timeline ? timeline : &unused);
    timeline_free(&unused);
    return reply;
}

static inline Device device_or_skip(void) {
    Reply reply = ask(ASK_DEVICE, point_with("streams=1"), (AloneTimes){0}, NULL);
    if (reply.status != STATUS_OK) {
        print_message("no usable GPU: %s\n", reply.error.text);
        skip();
    }
    return reply.device;
}

static inline AloneTimes alone_times_of(Point point) {
    Reply reply = ask(ASK_ALONE, point, (AloneTimes){0}, NULL);
    assert_ok(reply.status == STATUS_OK, reply.error);
    return reply.alone_times;
}
