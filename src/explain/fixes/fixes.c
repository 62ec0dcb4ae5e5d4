// The order matters where one fix clears the way for another. Waits are taken out once the calls
// that they guard have gone, and launches are merged or captured once nothing stands between them.
#include "explain/fixes/fix.h"

extern const Fix unblock_fix, eager_fix, connections_fix, share_fix, freeze_fix, prefetch_fix,
    keep_fix, reuse_fix, pin_fix, nonblocking_fix, unlock_fix, poll_fix, async_fix, streams_fix,
    overlap_host_fix, reorder_fix, fetch_fix, priority_fix, split_fix, bucket_fix, batch_fix,
    graph_fix;

const Fix *const fixes[] = {
    &unblock_fix, &eager_fix,   &connections_fix,  &share_fix,       &freeze_fix, &prefetch_fix,
    &keep_fix,    &reuse_fix,   &pin_fix,          &nonblocking_fix, &unlock_fix, &poll_fix,
    &async_fix,   &streams_fix, &overlap_host_fix, &reorder_fix,     &fetch_fix,  &priority_fix,
    &split_fix,   &bucket_fix,  &batch_fix,        &graph_fix,       NULL};
