#include "experiment/figures/loop.h"

#include "base/alloc.h"

const OwnColumn loop_columns[] = {
    [LOOP_PASS_WORK] = {.name = "pass_work_us"},
    [LOOP_PASS_OVERHEAD] = {.name = "pass_overhead_us"},
    [LOOP_WASTED] = {.name = "wasted_passes"},
    [LOOP_COPY_WAIT] = {.name = "copy_wait_us"},
    [LOOP_COPY_MOVE] = {.name = "copy_move_us"},
    {0},
};
ONE_ROW_EACH(loop_columns, LOOP_FIGURES);
_Static_assert((int)LOOP_FIGURES <= MOST_OWN_FIGURES, "too many figures");
