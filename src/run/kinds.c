#include "run/kinds.h"

#include "report/conclusion.h"

const Kind kinds[KIND_COUNT] = {
    [KIND_FANOUT] =
        {
            .run = run_plans,
            .columns = (const Column *const[]){&wall_column, &interval_column, &predicted_column,
                                               &event_column, &submit_column, &peak_column,
                                               &speedup_column, &limit_column, NULL},
            .conclude = conclude_fanout,
            .graphs = (const Graph *const[]){&time_graph, &speedup_graph, &split_graph,
                                             &timeline_graph, &modes_graph, NULL},
        },
};
