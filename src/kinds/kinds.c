#include "kinds/kinds.h"

#include "report/prose.h"

const Kind *const kinds[KIND_COUNT] = {
    [KIND_FANOUT] = &fanout_kind,         [KIND_LATENCY] = &latency_kind,
    [KIND_BLOCKING] = &blocking_kind,     [KIND_CPU_OVERLAP] = &cpu_overlap_kind,
    [KIND_PIPELINE] = &pipeline_kind,     [KIND_LOOP] = &loop_kind,
    [KIND_OWN_KERNEL] = &own_kernel_kind, [KIND_TRACE] = &trace_kind,
};

Rows narrow_conclusion(FILE *out, const Study *study, const Row *row, KeySet loose) {
    if (study->swept & ~loose && !study->one_point)
        say(out, 0, "For %s:", point_describe(&row->point, study->swept & ~loose).text);
    return rows_like(study->good, row, loose);
}
