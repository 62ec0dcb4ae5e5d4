// connections: more hardware queues, so that fewer streams have to share one.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

static void add_queues(Edit *edit) {
    Plan *plan = &edit->plan;
    int connections = (int)plan->startup.connections;
    int *places = NEW(int, plan->stream_count); // among its context's streams with work, from 1
    int *used = NEW(int, plan->context_count);
    int most = 0;
    for (int i = 0; i < plan->op_count && connections < MOST_CONNECTIONS; i++) {
        const Op *op = &plan->ops[i];
        if (!action_is_work(op->action) || op_is_in_graph(op))
            continue;
        if (places[op->stream] == 0)
            places[op->stream] = ++used[stream_of(plan, op)->context];
        if (places[op->stream] > connections)
            blame(edit, i);
        most = places[op->stream] > most ? places[op->stream] : most;
    }
    free(places);
    free(used);
    plan->startup.connections = MOST_CONNECTIONS;
    if (edit->trace->sets_connections || connections != DEFAULT_CONNECTIONS)
        edit->condition = "nothing relies on the value that is set now";
    SET_TEXT(
        edit->evidence,
        "%d streams share %d hardware queue%s, where work that must wait holds up all behind it",
        most, connections, plural(connections));
}

const Fix connections_fix = {
    .name = "connections",
    .variable = "CUDA_DEVICE_MAX_CONNECTIONS",
    .value = "32",
    .forms = {
        {.name = "connections",
         .change = add_queues,
         .limit = LIMIT_QUEUES,
         .trust = TRUST_SURE,
         .title = "Ask for more hardware queues",
         .check = "Look at who sets it. Megatron, for one, needs it to be 1."},
    }};
