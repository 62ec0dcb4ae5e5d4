// Every fix. An experiment's cures are offered in this order.
#include "base/alloc.h"
#include "fixes/fix.h"

extern const Fix pin_fix, async_fix, overlap_host_fix, graph_fix, streams_fix, nonblocking_fix,
    reuse_fix, reorder_fix, connections_fix, eager_fix, unblock_fix, batch_fix, priority_fix,
    prefetch_fix, share_fix;

const NamedFix fixes[] = {
    [FIX_PIN] = {"pin", &pin_fix},
    [FIX_ASYNC] = {"async", &async_fix},
    [FIX_OVERLAP_HOST] = {"overlap-host", &overlap_host_fix},
    [FIX_GRAPH] = {"graph", &graph_fix},
    [FIX_STREAMS] = {"streams", &streams_fix},
    [FIX_NONBLOCKING] = {"nonblocking", &nonblocking_fix},
    [FIX_REUSE] = {"reuse", &reuse_fix},
    [FIX_REORDER] = {"reorder", &reorder_fix},
    [FIX_CONNECTIONS] = {"connections", &connections_fix},
    [FIX_EAGER] = {"eager", &eager_fix},
    [FIX_UNBLOCK] = {"unblock", &unblock_fix},
    [FIX_BATCH] = {"batch", &batch_fix},
    [FIX_PRIORITY] = {"priority", &priority_fix},
    [FIX_PREFETCH] = {"prefetch", &prefetch_fix},
    [FIX_SHARE] = {"share", &share_fix},
    {0},
};
ONE_ROW_EACH(fixes, FIX_COUNT);
