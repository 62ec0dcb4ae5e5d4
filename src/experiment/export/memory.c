// An export's memory: the buffers for its copies, and what its steps allocate and free.
#include "base/alloc.h"
#include "experiment/export/launches.h"
#include "plan/fit.h"

// The size of worker w's part of a buffer, as an expression; or empty with no buffers.
static char *part_size(const Subject *subject) {
    const Plan *plan = &subject->plan;
    size_t *offsets = buffer_offsets(plan);
    size_t least = offsets[1];
    for (int w = 1; w < plan->worker_count; w++)
        if (offsets[w + 1] - offsets[w] < least)
            least = offsets[w + 1] - offsets[w];
    Memo memo;
    FILE *out = memo_open(&memo);
    bool alike = offsets[plan->worker_count] == least * (size_t)plan->worker_count;
    fputs(alike ? "" : "(", out);
    for (int w = 0; w < plan->worker_count; w++)
        if (offsets[w + 1] - offsets[w] > least)
            fprintf(out, "w == %d ? %zu : ", w, offsets[w + 1] - offsets[w]);
    if (offsets[plan->worker_count] > 0)
        fprintf(out, "%zu%s", least, alike ? "" : ")");
    free(offsets);
    return memo_close(&memo);
}

// `sign` is +1 for allocations, and -1 for frees.
static int count_calls(const Plan *plan, int sign) {
    int count = 0;
    for (int i = 0; i < plan->op_count; i++)
        count += actions[plan->ops[i].action].allocates == sign;
    return count;
}

static void put_spare(Code *code, const Step *step) {
    const ActionFacts *facts = &actions[step->action];
    if (facts->allocates > 0) {
        put(code, "held++; // %s", facts->call);
        return;
    }
    put(code, "if (held > 0) // %s", facts->call);
    put(code, "    held--;");
    put(code, "else");
    put(code, "    CHECK(%s(spare(), %ld%s));",
        actions[facts->pooled ? DO_MALLOC_ASYNC : DO_MALLOC].call, (long)step->work.bytes,
        facts->pooled ? ", join" : "");
}

// Goes through a worker's allocations and frees ahead of time.
static void put_spares(Code *code, const Subject *subject) {
    open_block(code, pass_loop(subject));
    FOR_EACH_STEP(step, subject) {
        if (!actions[step->action].allocates)
            continue;
        Label test = worker_test(subject, step);
        open_block(code, test.text);
        put_spare(code, step);
        close_block(code, test.text);
    }
    close_block(code, pass_loop(subject));
}

// A copy of one of the user's buffers needs none of these.
static void describe_buffers(Variables *variables, const Subject *subject) {
    bool on_device = false;
    bool on_host[HOST_PAGEABLE + 1] = {false};
    FOR_EACH_STEP(step, subject) {
        bool is_plain_copy = action_is_copy(step->action) && step->work.buffer == 0;
        on_device |= is_plain_copy || step->action == DO_MEMSET;
        on_host[step->work.host_memory] |= is_plain_copy;
    }
    set_owned(variables, "buffers", on_device ? part_size(subject) : new_text("%s", ""));
    for (HostMemory memory = HOST_PINNED; memory <= HOST_PAGEABLE; memory++)
        set_flag(variables, host_memory_names[memory], on_host[memory]);
}

void describe_memory(Variables *variables, const Subject *subject) {
    const Plan *plan = &subject->plan;
    describe_buffers(variables, subject);
    set_flag(variables, "copies_results", !plan->mapped_results);
    set_flag(variables, "allocations", plan->allocation_count > 0);
    set_flag(variables, "mallocs", count_calls(plan, +1) > 0);
    set_flag(variables, "leftovers", count_calls(plan, -1) < plan->allocation_count);
    int64_t pool = peak_allocated(plan, true); // a graph has memory of its own
    set_number(variables, "pool", pool > 0 && plan->captured_count == 0, pool);
    Code *spares = set_code(variables, "spares");
    if (count_calls(plan, +1) < plan->allocation_count)
        put_spares(spares, subject);
}
