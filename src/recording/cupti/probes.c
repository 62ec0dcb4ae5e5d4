// Tells src/recording/evidence of each thread's copies, other work and waits.
#include "base/alloc.h"
#include "recording/cupti/callbacks.h"
#include "recording/cupti/record_file.h"
#include "recording/evidence/copies.h"

typedef enum { NO_STEP, KERNEL, OTHER_WORK, WAIT, UPLOAD, DOWNLOAD, ANY_COPY } Step;

static struct {
    Step step;
    bool is_async;
} forms[MOST_CALLBACKS];

// What the driver's calls within the outermost one have left to do.
static _Thread_local struct {
    Copy copy;
    bool has_copied, has_waited;
} unfinished;

static void tell_seen(uint32_t correlation, Seen seen, uint32_t apart) {
    callback_sink(
        (Record){.amount = seen, .correlation = correlation, .id = apart, .kind = RECORD_SEEN},
        NULL);
}

void probes_start(void) {
    copies_start((Witness){.tell = tell_seen, .miss = record_file_note});
}

void probes_expect(CUpti_CallbackId id, const char *name) {
    static const struct {
        const char *name;
        Step step;
    } watched[] = {{"cuLaunchKernel", KERNEL},
                   {"cuLaunchKernelEx", KERNEL},
                   {"cuLaunchCooperativeKernel", KERNEL},
                   {"cuGraphLaunch", KERNEL},
                   {"cuMemsetD8Async", OTHER_WORK},
                   {"cuMemsetD8_v2", OTHER_WORK},
                   {"cuStreamSynchronize", WAIT},
                   {"cuEventSynchronize", WAIT},
                   {"cuCtxSynchronize", WAIT},
                   {"cuMemcpyHtoD_v2", UPLOAD},
                   {"cuMemcpyHtoDAsync_v2", UPLOAD},
                   {"cuMemcpyDtoH_v2", DOWNLOAD},
                   {"cuMemcpyDtoHAsync_v2", DOWNLOAD},
                   {"cuMemcpy", ANY_COPY},
                   {"cuMemcpyAsync", ANY_COPY}};
    for (int row = 0; row < COUNT_OF(watched); row++)
        if (is_form_of(name, watched[row].name))
            forms[id].step = watched[row].step;
    forms[id].is_async = strstr(name, "Async") != NULL;
}

// Each of these calls starts with where to, where from and how much. Managed memory counts as the
// device's, since to read it would move it.
static void take_copy(CUpti_CallbackId id, const CUpti_CallbackData *data) {
    const cuMemcpy_params *call = data->functionParams;
    Location to = forms[id].step == UPLOAD ? ON_DEVICE : location_of(call->dst);
    Location from = forms[id].step == DOWNLOAD ? ON_DEVICE : location_of(call->src);
    if ((to == ON_DEVICE) == (from == ON_DEVICE))
        return;
    bool is_upload = to == ON_DEVICE;
    bool blocks = !is_upload && (!forms[id].is_async || to == PAGEABLE);
    if (has_succeeded(data)) {
        unfinished.copy = (Copy){.host = is_upload ? call->src : call->dst,
                                 .device = is_upload ? call->dst : call->src,
                                 .size = call->ByteCount,
                                 .is_upload = is_upload};
        if (is_upload)
            buffer_uploaded(call->dst, call->src, call->ByteCount);
        unfinished.has_copied = true;
        unfinished.has_waited |= blocks;
    } else if (is_upload) {
        copies_before_work(false);
    } else {
        copies_before_download(call->dst, call->ByteCount);
        if (blocks)
            copies_before_wait();
    }
}

void probes_take(CUpti_CallbackId id, const CUpti_CallbackData *data) {
    Step step = forms[id].step;
    bool enters = data->callbackSite == CUPTI_API_ENTER;
    if (step >= UPLOAD)
        take_copy(id, data);
    else if (step == WAIT && enters)
        copies_before_wait();
    else if (step == WAIT)
        unfinished.has_waited = true;
    else if (step != NO_STEP && enters)
        copies_before_work(step == KERNEL);
}

bool probes_finish(uint32_t correlation, uint64_t place) {
    if (unfinished.has_copied) {
        unfinished.copy.correlation = correlation;
        unfinished.copy.place = place;
        copies_after_copy(unfinished.copy);
    }
    if (unfinished.has_waited)
        copies_after_wait();
    unfinished.has_copied = unfinished.has_waited = false;
    return copies_time_taken() > 0;
}
