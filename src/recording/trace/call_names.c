#include "recording/trace/call_names.h"

#include <string.h>

#include "base/alloc.h"

enum { MOST_PARTS = 16 };

// The first row with a part that the name holds decides, for the runtime's calls and the driver's.
static const struct {
    CallFacts facts;
    const char *parts[MOST_PARTS];
} rows[] = {
    {{DO_CALL, .mark = STARTS_PROFILING}, {"ProfilerStart"}},
    {{DO_CALL, .mark = STOPS_PROFILING}, {"ProfilerStop"}},
    {{DO_BUILD_GRAPH, .mark = BEGINS_CAPTURE}, {"BeginCapture"}},
    {{DO_BUILD_GRAPH, .mark = ENDS_CAPTURE}, {"EndCapture"}},
    {{DO_CALL, .mark = LAUNCHES_GRAPH}, {"GraphLaunch"}},
    {{DO_CALL, .mark = WAITS_IN_STREAM}, {"StreamWait"}},
    {{DO_CALL, .mark = LAUNCHES_KERNEL}, {"LaunchKernel", "LaunchCooperativeKernel"}},
    {{.action = DO_BUILD_GRAPH}, {"EventRecordNode"}},
    {{DO_CALL, .mark = RECORDS_EVENT}, {"EventRecord"}},
    {{DO_CALL, .mark = QUEUES_HOST_FUNCTION}, {"LaunchHostFunc", "StreamAddCallback"}},
    {{.action = DO_NOTHING}, {LOADER_BEGINS}},
    {{.action = DO_CPU}, {LOADER_ENDS}},
    {{.action = DO_SYNC}, {"StreamSynchronize"}},
    {{.action = DO_EVENT_SYNC}, {"EventSynchronize", LOCK_WAIT}},
    {{.action = DO_DEVICE_SYNC}, {"Synchronize"}},
    {{DO_QUERY, .mark = ASKS_A_STREAM}, {"StreamQuery"}},
    {{.action = DO_QUERY}, {"EventQuery"}},
    {{.action = DO_CALL}, {"Launch", "Graphics", "Update", "SetParams", "Allocation", "Allocator"}},
    {{.action = DO_BUILD_GRAPH}, {"Graph"}},
    {{.action = DO_SET_UP}, {"llocAsync", "FreeAsync", "FromPool", "Unload", "AddressFree"}},
    {{.action = DO_CALL}, {"Async"}},
    {{DO_CALL, .synchronous = true}, {"Memcpy"}},
    {{.action = DO_FREE}, {"Free", "HostUnregister"}},
    {{.action = DO_MALLOC}, {"Malloc", "Alloc", "HostRegister"}},
    {{DO_LOAD, .mark = LOADS_A_MODULE}, {"ModuleLoad", "LibraryLoad"}},
    // Besides a first launch, any call that looks at a kernel can load it.
    {{.action = DO_LOAD}, {"Module", "Library", "Func", "cuKernel", "Occupancy"}},
    {{.action = DO_SET_UP},
     {"Create", "Destroy", "MemMap", "MemUnmap", "MemSetAccess", "MemRelease", "AddressReserve",
      "Properties", "DeviceGetAttribute", "MemGetInfo", "Ipc", "cuInit", "PrimaryCtx"}},
};

CallFacts call_facts(const char *name) {
    for (int row = 0; row < COUNT_OF(rows); row++)
        for (const char *const *part = rows[row].parts; *part; part++)
            if (strstr(name, *part))
                return rows[row].facts;
    return (CallFacts){.action = DO_CALL};
}
