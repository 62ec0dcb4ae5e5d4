// A graph launch becomes an operation for each node, with its dependencies, and then one for the
// launch itself.
#include "base/alloc.h"
#include "plan/thresholds.h"
#include "recording/trace/builder.h"

enum { MOST_BRANCHES = 64, MOST_CLONINGS = 16 };

static int node_for(Graphs *graphs, const Record *record, uint32_t id) {
    return ids_add(&graphs->nodes, key_of_pair(record->process, id));
}

static int original_of(const Graphs *graphs, int node) {
    for (int i = 0; i < MOST_CLONINGS && node != NONE && graphs->original[node] != NONE; i++)
        node = graphs->original[node];
    return node;
}

// Instantiating reports each dependency again, between the copies.
static void add_dependencies(Graphs *graphs, Records facts) {
    Ids pairs = {0};
    for (const Record *fact = facts.at; fact < facts.at + facts.count; fact++) {
        if (fact->kind != RECORD_DEPENDENCY)
            continue;
        int node = original_of(graphs, node_for(graphs, fact, fact->id));
        int earlier = original_of(graphs, node_for(graphs, fact, fact->owner));
        if (ids_add(&pairs, key_of_pair((uint32_t)node, (uint32_t)earlier)) <
            graphs->dependency_count)
            continue;
        PUSH(graphs->dependencies, graphs->dependency_count,
             ((Dependency){earlier, graphs->first_dependency[node]}));
        graphs->first_dependency[node] = graphs->dependency_count - 1;
    }
    ids_free(&pairs);
}

void graphs_open(Builder *builder) {
    Graphs *graphs = &builder->graphs;
    Records facts = builder->recording->facts;
    if (facts.count == 0)
        return;
    graphs->original = list_of_none(2 * facts.count);
    graphs->first_dependency = list_of_none(2 * facts.count);
    graphs->op_of = list_of_none(2 * facts.count);
    for (const Record *fact = facts.at; fact < facts.at + facts.count; fact++)
        if (fact->kind == RECORD_CLONE) {
            int original = node_for(graphs, fact, fact->owner);
            graphs->original[node_for(graphs, fact, fact->id)] = original;
        }
    add_dependencies(graphs, facts);
}

void graphs_close(Graphs *graphs) {
    ids_free(&graphs->nodes);
    free(graphs->original);
    free(graphs->first_dependency);
    free(graphs->op_of);
    free(graphs->dependencies);
}

static bool had_ended(const Trace *trace, int earlier, int op) {
    return trace->times[earlier].end <= trace->times[op].start + NODE_SLACK_US;
}

// `first` is the launch's first node. A node that waits for one that left no record, or whose graph
// was not seen to be built, is taken to wait for the last to end before it.
static void link_node(Builder *builder, const Record *work, int first, int op) {
    Graphs *graphs = &builder->graphs;
    Trace *trace = &builder->trace;
    int node = original_of(graphs, ids_find(&graphs->nodes, key_of_pair(work->process, work->id)));
    bool all_known = node != NONE;
    for (int at = all_known ? graphs->first_dependency[node] : NONE; at != NONE;
         at = graphs->dependencies[at].next) {
        int earlier = graphs->op_of[graphs->dependencies[at].earlier];
        if (earlier >= first && had_ended(trace, earlier, op))
            plan_add_dependency(&trace->plan, op, earlier);
        else
            all_known = false;
    }
    int last =
        all_known ? NONE : last_to_end(trace, first, op, trace->times[op].start + NODE_SLACK_US);
    if (last != NONE)
        plan_add_dependency(&trace->plan, op, last);
    if (node != NONE)
        graphs->op_of[node] = op;
}

// The driver picks streams for a graph's branches, and new ones for each instance.
typedef struct {
    uint32_t ids[MOST_BRANCHES];
    int last[MOST_BRANCHES]; // each one's latest node
    int count;
} Branches;

static int branch_for(Branches *branches, uint32_t id) {
    for (int i = 0; i < branches->count; i++)
        if (branches->ids[i] == id)
            return i;
    branches->count += branches->count < MOST_BRANCHES;
    branches->ids[branches->count - 1] = id;
    branches->last[branches->count - 1] = NONE;
    return branches->count - 1;
}

// The first node to start shows the stream of the launch, unless another is in the thread's own.
static const Record *node_in_launch_stream(const Builder *builder, const Call *call) {
    for (const Record *work = call->work; work < call->work + call->work_count; work++) {
        int stream = record_is_timed_work(work) ? find_stream(builder, work) : NONE;
        if (stream != NONE && builder->last_in_stream[stream] != NONE)
            return work;
    }
    return call->work;
}

void add_graph_launch(Builder *builder, const Call *call) {
    Plan *plan = &builder->trace.plan;
    const Record *home = node_in_launch_stream(builder, call);
    Op launch = blank_op(DO_GRAPH, stream_for(builder, home));
    launch.node = true;
    Branches branches = {.ids = {home->owner}, .last = {NONE}, .count = 1};
    Call instant = *call;
    instant.returned = call->called;
    int first = plan->op_count;
    for (const Record *work = call->work; work < call->work + call->work_count; work++) {
        if (!record_is_timed_work(work))
            continue;
        int branch = branch_for(&branches, work->owner);
        Op node = launch;
        node.action = (Action)action_of_record(work);
        node.stream = branch ? side_stream_for(builder, launch.stream, branch) : launch.stream;
        int op = add_op(builder, &instant, node, work);
        link_node(builder, work, first, op);
        int before = branches.last[branch];
        if (before != NONE && had_ended(&builder->trace, before, op))
            plan_add_dependency(plan, op, before);
        before = builder->last_in_stream[launch.stream];
        if (branch && plan->ops[op].dependencies == NONE && before != NONE)
            plan_add_dependency(plan, op, before);
        branches.last[branch] = op;
    }
    add_op(builder, call, launch, NULL);
}
