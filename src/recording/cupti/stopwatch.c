#include "recording/cupti/stopwatch.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "recording/cupti/library.h"

static Stopwatch watch;
static atomic_int launches;
static _Atomic int64_t started, ended;
static bool is_launch[2][MOST_CALLBACKS]; // by is_driver()

// A call of the runtime's makes one of the driver's, which must not count again.
static void CUPTIAPI on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void *details) {
    static _Thread_local int depth, number;
    (void)unused;
    bool enters = ((const CUpti_CallbackData *)details)->callbackSite == CUPTI_API_ENTER;
    depth += enters ? 1 : -1;
    if (depth != enters)
        return;
    if (!is_launch[is_driver(domain)][id]) {
        if (!enters && launches == watch.last)
            ended = now_ns();
        return;
    }
    number = enters ? ++launches : number;
    if (number == watch.first && enters != watch.after_first)
        started = now_ns();
    if (number == watch.last && !enters)
        ended = now_ns();
}

static bool watch_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name) {
    is_launch[is_driver(domain)][id] = call_is_a_launch(name);
    return call_is_a_launch(name) || strstr(name, "Synchronize") || strstr(name, "Query") ||
           strstr(name, "Memcpy");
}

bool stopwatch_start(Stopwatch asked, Error *error) {
    watch = asked;
    CUpti_SubscriberHandle subscriber = NULL;
    return cupti_load(error) && cupti_watch_calls(&subscriber, on_call, watch_call, error);
}

void stopwatch_read(int64_t *start, int64_t *end) {
    *start = started;
    *end = started > 0 ? ended : 0;
}
