#include "experiment/config/reference.h"

#include "base/alloc.h"
#include "experiment/config/kinds.h"
#include "experiment/config/launch.h"

const char *const reference_names[] = {
    [REFERENCE_SERIAL] = "the same work on one stream",
    [REFERENCE_STREAMS] = "the same work without a graph",
    [REFERENCE_KERNEL] = "the kernel on all the data",
    [REFERENCE_COPIES] = "the two whole copies",
    NULL,
};
ONE_ROW_EACH(reference_names, REFERENCE_COUNT);

static bool pipeline_reference(Reference reference, Point *point) {
    point->chunks = point->streams = 1;
    point->order = ORDER_DEPTH;
    if (reference == REFERENCE_SERIAL || reference == REFERENCE_STREAMS)
        return reference == REFERENCE_SERIAL;
    point->work.host_memory = HOST_PINNED;
    SET_TEXT(point->steps, "%s", reference == REFERENCE_KERNEL ? "kernel" : "h2d@0 d2h@1");
    if (reference == REFERENCE_COPIES) {
        point->kind = KIND_FANOUT;
        point->streams = 2;
        point->stream_kind = STREAM_BLOCKING;
    }
    return true;
}

bool reference_point(const Point *point, Reference reference, Point *other) {
    *other = *point;
    if (kinds[point->kind].chunked)
        return pipeline_reference(reference, other);
    if (idle_keys(point) & KEY_BIT(KEY_LAUNCH))
        return false;
    other->launch = reference == REFERENCE_SERIAL ? LAUNCH_SERIAL : LAUNCH_STREAMS;
    if (reference == REFERENCE_SERIAL) {
        other->priority = other->sms = other->dependent_launch = 0;
        other->watch = point->streams > 1 ? 0 : point->watch;
    }
    return reference == REFERENCE_SERIAL ||
           (reference == REFERENCE_STREAMS && launch_of(point)->graph);
}
