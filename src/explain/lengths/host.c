#include "explain/lengths/host.h"

#include "base/alloc.h"
#include "base/stats.h"

static int scope_in(HostSlices slices, int slice) {
    return slice == NONE ? NONE : slices.at[slice].scope;
}

// A profile shows a thread that waits for another as staying in one function. Samples show it as
// blocked, for as long as it is.
static double woken_at(const Trace *trace, HostSlices slices, int slice) {
    if (trace->recorder != BY_STREAMLAB || scope_of(trace, scope_in(slices, slice))->title == NONE)
        return end_of_slice(slices, slice);
    for (; scope_of(trace, scope_in(slices, slice))->doing == DOING_BLOCKED; slice++)
        if (slice + 1 == slices.count)
            return INFINITY;
    return slices.at[slice].start;
}

Piece pieces_of(const Trace *trace, int op) {
    const Op *own = &trace->plan.ops[op];
    Piece piece = {.trace = trace, .op = op, .end = trace->times[op].called};
    piece.at = piece.end - trace->origins[op].gap;
    piece.slice = slice_at(trace->slices[own->thread], piece.at);
    piece.woken =
        own->woken_by == NONE ? piece.at : woken_at(trace, trace->slices[own->thread], piece.slice);
    return piece;
}

// Samples show that the thread still sleeps, and not that the other is still at work.
static bool is_hand_over(const Trace *trace, int own, int wakers) {
    const Scope *other = scope_of(trace, wakers);
    return trace->recorder == BY_STREAMLAB && scope_of(trace, own)->doing == DOING_BLOCKED &&
           scope_of(trace, own)->site != NONE &&
           (other->site == NONE || other->doing == DOING_BLOCKED);
}

bool next_piece(Piece *piece) {
    if (piece->at >= piece->end)
        return false;
    const Trace *trace = piece->trace;
    const Op *op = &trace->plan.ops[piece->op];
    HostSlices slices = trace->slices[op->thread];
    while (end_of_slice(slices, piece->slice) <= piece->at)
        piece->slice++;
    int slice = piece->slice;
    double end = fmin(end_of_slice(slices, slice), piece->end);
    piece->scope = scope_in(slices, slice);
    if (piece->at < piece->woken) {
        slices = trace->slices[trace->plan.ops[op->woken_by].thread];
        slice = slice_at(slices, piece->at);
        end = fmin(end, end_of_slice(slices, slice));
        if (!is_hand_over(trace, piece->scope, scope_in(slices, slice)))
            piece->scope = scope_in(slices, slice);
    }
    const Scope *scope = scope_of(trace, piece->scope);
    if (slices.master && scope->doing == DOING_BLOCKED && scope->site == NONE) { // awaiting a job
        slices = trace->slices[slices.master - 1];
        slice = slice_at(slices, piece->at);
        end = fmin(end, end_of_slice(slices, slice));
        piece->scope = scope_in(slices, slice);
    }
    piece->time = (end - piece->at) * op->recorded.gap / trace->origins[piece->op].gap;
    piece->at = end;
    return true;
}

Gap gap_before(const Trace *trace, int op) {
    Gap gap = {.whole = trace->plan.ops[op].recorded.gap};
    for (Piece piece = pieces_of(trace, op); next_piece(&piece);)
        gap.of[scope_of(trace, piece.scope)->doing] += piece.time;
    return gap;
}

// A host whose operators are slow is as slow between them.
double longest_dispatch(const Trace *trace) {
    double *seen = NULL;
    int count = 0;
    for (int i = 0; i < trace->plan.op_count && trace->scope_count > 0; i++) {
        if (trace->plan.ops[i].action != DO_KERNEL)
            continue;
        float time = (float)gap_before(trace, i).of[DOING_DISPATCH];
        if (time > 0)
            PUSH(seen, count, time);
    }
    double usual = count > 0 ? median(seen, count) : 0;
    free(seen);
    return fmax(trace->framework == PLAIN_CUDA ? LONGEST_LIBRARY_US : LONGEST_DISPATCH_US,
                2 * usual);
}

double guessed_share(Gap gap, double longest) {
    double length = gap.of[DOING_UNKNOWN] + gap.of[DOING_HELPER] + gap.of[DOING_OWN_WORK] +
                    gap.of[DOING_BLOCKED];
    return length <= longest / 2 ? 0 : fmin(1, (1 + log2(length / longest)) / 2);
}

float own_work_in(Gap gap, double longest) {
    double own = gap.of[DOING_OWN_WORK] + gap.of[DOING_BLOCKED] +
                 (gap.of[DOING_UNKNOWN] + gap.of[DOING_HELPER]) * guessed_share(gap, longest);
    return fminf((float)own, gap.whole);
}
