#include "recording/costs.h"

#include <math.h>

#define COST(member, unit) \
    { #member unit, FIELD_REAL, MEMBER(TraceCosts, member), .optional = true }

const Field trace_cost_fields[] = {
    COST(launch, "_us"),
    COST(event, "_us"),
    COST(call, "_us"),
    COST(graph_launch, "_us"),
    COST(graph_node, "_us"),
    COST(graph_build, "_us"),
    COST(kernel, "_us"),
    COST(node, "_us"),
    COST(upload, "_gb_s"),
    COST(download, "_gb_s"),
    COST(crossing, ""),
    COST(range, "_us"),
    COST(frame, "_us"),
    COST(memset, "_us"),
    COST(copy, "_us"),
    COST(memset_run, "_us"),
    {0},
};

TraceCosts unknown_trace_costs(void) {
    return (TraceCosts){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN,
                        NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
}
