#include "experiment/config/reference.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "experiment/config/chunks.h"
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

// It keeps the user's file, though it launches nothing, so that it can share their process.
static void become_whole_copies(Point *point) {
    SET_TEXT(point->steps, "h2d@0 d2h@1");
    if (has_own_work(point)) // with nothing to move one way, it moves a byte
        SET_TEXT(point->steps, "h2d(bytes=%s)@0 d2h(bytes=%s)@1",
                 key_text(KEY_BYTES, MAX(1, bytes_moved(point, DIRECTION_IN))).text,
                 key_text(KEY_BYTES, MAX(1, bytes_moved(point, DIRECTION_OUT))).text);
    point->kind = KIND_FANOUT;
    point->streams = 2;
    point->stream_kind = STREAM_BLOCKING;
}

static bool pipeline_reference(Reference reference, Point *point) {
    point->chunks = point->streams = 1;
    point->order = ORDER_DEPTH;
    if (reference == REFERENCE_SERIAL || reference == REFERENCE_STREAMS)
        return reference == REFERENCE_SERIAL;
    point->work.host_memory = HOST_PINNED;
    if (reference == REFERENCE_KERNEL)
        SET_TEXT(point->steps, "kernel");
    else
        become_whole_copies(point);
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
