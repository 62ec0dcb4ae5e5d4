#include "plan/order.h"

#include "base/alloc.h"
#include "plan/blocking.h"

typedef struct {
    int *at;
    int count;
} List;

typedef struct {
    int last, last_work;
    int issued;                 // how many operations had been issued before its last work
    int joined;                 // the last join that it has waited for
    int loaded;                 // the last load that it has waited for
    bool since_default, active; // it is in that list of its context's
} StreamState;

typedef struct {
    int last_default;
    int last_join;
    int last_load;      // that had to wait for the whole context
    List before_load;   // the operations that it waited for
    List since_default; // the blocking streams that were used since the default stream was
    List active;        // the streams that may still have work
} Context;

// A thread's latest wait for a whole context.
typedef struct {
    const Context *context;
    int issued;
} DeviceWait;

struct Order {
    const Plan *plan;
    StreamState *streams;
    Context *contexts;
    int *recorded_by;  // by event
    DeviceWait *waits; // by thread
    int *stand_ins;    // by operation, where there are dependencies: the last in its stream once it
                       // was issued
    int issued;
    Edges edges;
    int most_edges; // that any operation has had
};

Order *order_new(const Plan *plan) {
    Order *order = NEW(Order, 1);
    *order = (Order){plan,
                     NEW(StreamState, plan->stream_count),
                     NEW(Context, plan->context_count),
                     .recorded_by = list_of_none(plan->event_count),
                     NEW(DeviceWait, plan->thread_count),
                     plan->dependency_count > 0 ? list_of_none(plan->op_count) : NULL,
                     .edges.at = NEW(Edge, 1)};
    for (int i = 0; i < plan->stream_count; i++)
        order->streams[i] = (StreamState){NONE, NONE, .joined = NONE, .loaded = NONE};
    for (int i = 0; i < plan->context_count; i++)
        order->contexts[i] = (Context){NONE, .last_join = NONE, .last_load = NONE};
    return order;
}

void order_free(Order *order) {
    for (int i = 0; i < order->plan->context_count; i++) {
        free(order->contexts[i].since_default.at);
        free(order->contexts[i].active.at);
        free(order->contexts[i].before_load.at);
    }
    free(order->streams);
    free(order->contexts);
    free(order->recorded_by);
    free(order->waits);
    free(order->stand_ins);
    free(order->edges.at);
    free(order);
}

static void add(Order *order, EdgeKind kind, int earlier) {
    if (earlier == NONE)
        return;
    if (order->edges.count == order->most_edges)
        PUSH(order->edges.at, order->most_edges, (Edge){0});
    order->edges.at[order->edges.count++] = (Edge){kind, earlier};
}

static Context *context_of(const Order *order, const Op *op) {
    return &order->contexts[stream_of(order->plan, op)->context];
}

static void add_blocking_streams(Order *order, EdgeKind kind, const Context *context) {
    for (int i = 0; i < context->since_default.count; i++) {
        const StreamState *stream = &order->streams[context->since_default.at[i]];
        add(order, kind, stream->last);
        if (stream->last_work != stream->last)
            add(order, kind, stream->last_work);
    }
}

// Leaves out the streams that have had no work since so many operations had been issued. Otherwise
// a program that makes a stream for each request would take quadratic time.
static void forget_idle_streams(Order *order, Context *context, int issued) {
    int kept = 0;
    for (int i = 0; i < context->active.count; i++) {
        StreamState *stream = &order->streams[context->active.at[i]];
        stream->active = stream->issued >= issued;
        context->active.at[kept] = context->active.at[i];
        kept += stream->active;
    }
    context->active.count = kept;
}

static void add_whole_context(Order *order, EdgeKind kind, const Context *context) {
    add(order, kind, context->last_join);
    for (int i = 0; i < context->active.count; i++)
        add(order, kind, order->streams[context->active.at[i]].last_work);
}

// An edit may have dropped the earlier one, which leaves what it followed.
static void add_dependencies(Order *order, EdgeKind kind, const Op *op) {
    const Dependency *dependencies = order->plan->dependencies;
    for (int at = order->stand_ins ? op->dependencies : NONE; at != NONE;
         at = dependencies[at].next) {
        int earlier = dependencies[at].earlier;
        add(order, kind,
            op_is_queued(&order->plan->ops[earlier]) ? earlier : order->stand_ins[earlier]);
    }
}

// The legacy default stream waits for every blocking stream, and they wait for it.
static void add_place_in_stream(Order *order, const Op *op) {
    const Context *context = context_of(order, op);
    const StreamState *stream = &order->streams[op->stream];
    StreamKind kind = stream_of(order->plan, op)->kind;
    add(order, EDGE_STREAM, stream->last);
    if (kind == STREAM_BLOCKING)
        add(order, EDGE_BARRIER, context->last_default);
    if (kind == STREAM_DEFAULT)
        add_blocking_streams(order, EDGE_BARRIER, context);
    if (stream->joined != context->last_join)
        add(order, EDGE_EVENT, context->last_join);
}

static bool is_inner_node(const Op *op) {
    return op->node && op_is_in_graph(op);
}

// A load waits for all the context's work, and whatever is issued after it waits for the load.
static void add_loading(Order *order, int index) {
    const Op *op = &order->plan->ops[index];
    Context *context = context_of(order, op);
    StreamState *stream = &order->streams[op->stream];
    if (op->drains) {
        int first = order->edges.count;
        add_whole_context(order, EDGE_LOADING, context);
        context->last_load = index;
        context->before_load.count = 0;
        for (int i = first; i < order->edges.count; i++)
            PUSH(context->before_load.at, context->before_load.count, order->edges.at[i].earlier);
    } else if (stream->loaded != context->last_load) {
        for (int i = 0; i < context->before_load.count; i++)
            add(order, EDGE_LOADING, context->before_load.at[i]);
    }
    stream->loaded = context->last_load;
}

// A graph's first nodes take its place in the stream, and its launch ends when all its nodes have.
static void add_device_edges(Order *order, int index) {
    const Op *ops = order->plan->ops;
    const Op *op = &ops[index];
    if (!is_inner_node(op) || op->dependencies == NONE)
        add_place_in_stream(order, op);
    add_dependencies(order, EDGE_DEPENDENCY, op);
    for (int i = index - 1; op->action == DO_GRAPH && i >= 0 && is_inner_node(&ops[i]); i--)
        add(order, EDGE_DEPENDENCY, i);
    if (op->action == DO_WAIT && op->slot != NONE)
        add(order, EDGE_EVENT, order->recorded_by[op->slot]);
    if (op->action == DO_JOIN)
        add_whole_context(order, EDGE_EVENT, context_of(order, op));
    if (action_is_work(op->action))
        add_loading(order, index);
}

static void enlist(List *list, bool *listed, int stream) {
    if (!*listed)
        PUSH(list->at, list->count, stream);
    *listed = true;
}

static void take_place(Order *order, int index) {
    const Op *op = &order->plan->ops[index];
    Context *context = context_of(order, op);
    StreamState *stream = &order->streams[op->stream];
    StreamKind kind = stream_of(order->plan, op)->kind;
    stream->last = index;
    if (!actions[op->action].marker || op->node) {
        stream->last_work = index;
        stream->issued = order->issued;
        enlist(&context->active, &stream->active, op->stream);
    }
    if (kind == STREAM_BLOCKING)
        enlist(&context->since_default, &stream->since_default, op->stream);
    if (kind == STREAM_DEFAULT) {
        for (int i = 0; i < context->since_default.count; i++)
            order->streams[context->since_default.at[i]].since_default = false;
        context->since_default.count = 0;
        context->last_default = index;
    }
    if (op->action == DO_JOIN) {
        context->last_join = index;
        forget_idle_streams(order, context, order->issued);
    }
    stream->joined = context->last_join;
    if (op->action == DO_RECORD || op->action == DO_EVENT)
        order->recorded_by[op->slot] = index;
}

static void add_host_edges(Order *order, const Op *op) {
    HostWait wait = op_host_wait(order->plan, op);
    Context *context = context_of(order, op);
    if (wait == WAITS_FOR_STREAM)
        add(order, EDGE_HOST_WAIT, order->streams[op->stream].last);
    if (wait == WAITS_FOR_STREAM && stream_of(order->plan, op)->kind == STREAM_DEFAULT)
        add_blocking_streams(order, EDGE_HOST_WAIT, context);
    if (wait == WAITS_FOR_EVENT && op->slot != NONE)
        add(order, EDGE_HOST_WAIT, order->recorded_by[op->slot]);
    if (wait == WAITS_FOR_DEVICE) {
        DeviceWait *before =
            &order->waits[op->thread]; // it has returned, so what it covered is over
        forget_idle_streams(order, context, before->context == context ? before->issued : 0);
        add_whole_context(order, EDGE_HOST_WAIT, context);
        *before = (DeviceWait){context, order->issued};
    }
    if (wait != WAITS_FOR_NOTHING && !op_is_queued(op))
        add_dependencies(order, EDGE_HOST_WAIT, op);
}

Edges order_issue(Order *order, int index) {
    const Op *op = &order->plan->ops[index];
    order->issued++;
    order->edges.count = 0;
    order->edges.last_work = order->streams[op->stream].last_work;
    if (op_is_queued(op))
        add_device_edges(order, index);
    if (op_is_queued(op) && !is_inner_node(op))
        take_place(order, index);
    if (order->stand_ins)
        order->stand_ins[index] = order->streams[op->stream].last;
    add_host_edges(order, op);
    return order->edges;
}
