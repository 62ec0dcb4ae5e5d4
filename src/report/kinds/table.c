// How each kind is reported, by its KindId.
#include "base/alloc.h"
#include "report/kind.h"

const KindReport *const kind_reports[] = {
    [KIND_FANOUT] = &fanout_kind,
    [KIND_LATENCY] = &latency_kind,
    [KIND_BLOCKING] = &blocking_kind,
    [KIND_CPU_OVERLAP] = &cpu_overlap_kind,
    [KIND_PIPELINE] = &pipeline_kind,
    [KIND_LOOP] = &loop_kind,
    [KIND_OWN_KERNEL] = &own_kernel_kind,
    [KIND_SIDE_BY_SIDE] = &side_by_side_kind,
    NULL,
};
ONE_ROW_EACH(kind_reports, KIND_COUNT);
