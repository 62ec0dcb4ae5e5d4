// The SQLite file that `nsys export` writes. Its tables are CUPTI's records. Columns come and go
// between versions, and a table with no rows may be absent.
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "plan/timeline.h"
#include "recording/import/database.h"
#include "recording/import/reader.h"

// The file's own numbers.
enum {
    TO_DEVICE = 1,
    TO_HOST,
    TO_ARRAY,
    ARRAY_TO_HOST,
    PAGES_TO_DEVICE = 11,
    PAGES_TO_HOST,
    PAGES_BETWEEN_DEVICES
};
enum { PAGEABLE = 0, PREFETCHED = 1 };
enum { PUSHED_RANGE = 59, STARTED_RANGE };
enum { BLOCKING_FLAG = 1, NULL_STREAM_FLAG = 3 };
enum { ID_BITS = 24 }; // a global id is a machine, a pid and a thread

typedef struct {
    Recording *recording;
    Device *devices;
    Ids string_ids;
    char **strings;
    Ids pids;
    Lookup gpus;         // by a process and its own number for a device
    Lookup context_gpus; // by a process and a context
    Lookup waits;   // by a process and a call's correlation: the RecordKind of what it waits for
    int migrations; // that were left out
    bool saw_start, has_whole_graphs;
} Reader;

static const char *string_at(const Reader *reader, Cells *cells, const char *column) {
    int index = has_cell(cells, column)
                    ? ids_find(&reader->string_ids, (uint64_t)number_at(cells, column))
                    : NONE;
    return index == NONE ? "unknown" : reader->strings[index];
}

static bool is_under_limit(int rows, Error *error) {
    return rows < MOST_RECORDS || FAIL(error, "it is over the limit of %d rows", MOST_RECORDS);
}

static bool take_string(void *context, Cells *cells, Error *error) {
    Reader *reader = context;
    int known = reader->string_ids.count;
    if (ids_add(&reader->string_ids, (uint64_t)number_at(cells, "id")) == known)
        PUSH(reader->strings, known, new_text("%.*s", LONGEST_NAME, text_at(cells, "value")));
    return is_under_limit(known, error);
}

static uint32_t low_id(int64_t id) {
    return (uint32_t)id & ((1U << ID_BITS) - 1);
}

// Past the limit, processes share the last number.
static uint16_t process_with(Reader *reader, uint32_t pid) {
    int process = ids_add(&reader->pids, pid);
    process = MIN(process, UINT16_MAX);
    if (process == reader->recording->processes) {
        reader->recording->processes++;
        recording_add(
            reader->recording,
            (Record){.amount = pid, .process = (uint16_t)process, .kind = RECORD_PROCESS});
    }
    return (uint16_t)process;
}

static uint32_t pid_at(Cells *cells, const char *column) {
    return low_id(number_at(cells, column) >> ID_BITS);
}

static bool take_numbering(void *context, Cells *cells, Error *error) {
    Reader *reader = context;
    uint64_t key =
        key_of_pair(low_id(number_at(cells, "pid")), (uint32_t)number_at(cells, "cudaId"));
    int known = reader->gpus.keys.count;
    lookup_add(&reader->gpus, key, (uint8_t)number_at(cells, "gpuId"));
    return is_under_limit(known, error);
}

static int bounded(Cells *cells, const char *column, int most) {
    int64_t number = number_at(cells, column);
    return (int)MAX(0, MIN(number, most));
}

static bool take_gpu(void *context, Cells *cells, Error *error) {
    (void)error;
    bool old = has_cell(cells, "numMultiprocessors"); // the names before 2022
    const char *number = has_cell(cells, "id") ? "id" : "deviceId";
    Device *device = &((Reader *)context)->devices[(uint8_t)number_at(cells, number)];
    *device = (Device){
        .sms = bounded(cells, old ? "numMultiprocessors" : "smCount", MOST_SMS),
        .threads_per_sm =
            WARP * bounded(cells, old ? "maxWarpsPerMultiprocessor" : "maxWarpsPerSm", 1024),
        .blocks_per_sm = bounded(cells, old ? "maxBlocksPerMultiprocessor" : "maxBlocksPerSm", 256),
        .registers_per_sm =
            bounded(cells, old ? "maxRegistersPerMultiprocessor" : "maxRegistersPerSm", INT32_MAX),
        .shared_per_sm =
            bounded(cells, old ? "maxSharedMemoryPerMultiprocessor" : "maxShmemPerSm", INT32_MAX),
        .copy_engines = bounded(cells, "asyncEngines", 256),
        .memory_bytes = number_at(cells, "totalMemory")};
    SET_TEXT(device->name, "%s", text_at(cells, "name"));
    if (has_cell(cells, "computeMajor"))
        SET_TEXT(device->compute_capability, "%d.%d", bounded(cells, "computeMajor", 99),
                 bounded(cells, "computeMinor", 99));
    return true;
}

// The capture's settings hold the environment, one variable to a row.
static bool take_setting(void *context, Cells *cells, Error *error) {
    Reader *reader = context;
    recording_add_settings(reader->recording, text_at(cells, "value"));
    return is_under_limit(recording_size(reader->recording), error);
}

// A wait's row can have another number for its device than the work has. So a context stays on the
// GPU of its first work, which is read first.
static uint8_t gpu_at(Reader *reader, Cells *cells, uint32_t pid, bool is_work) {
    uint32_t device = (uint32_t)number_at(cells, "deviceId");
    int gpu = lookup_find(&reader->gpus, key_of_pair(pid, device));
    if (gpu == NONE)
        gpu = (uint8_t)device;
    uint64_t context = key_of_pair(pid, (uint32_t)number_at(cells, "contextId"));
    int first_gpu = *lookup_add(&reader->context_gpus, context, gpu);
    return (uint8_t)(is_work || !has_cell(cells, "contextId") ? gpu : first_gpu);
}

static Record on_device(Reader *reader, Cells *cells, RecordKind kind) {
    uint32_t pid = pid_at(cells, "globalPid");
    return (Record){.start = number_at(cells, "start"),
                    .end = number_at(cells, "end"),
                    .amount = number_at(cells, "bytes"),
                    .correlation = (uint32_t)number_at(cells, "correlationId"),
                    .owner = (uint32_t)number_at(cells, "streamId"),
                    .id = node_id((uint64_t)number_at(cells, "graphNodeId")),
                    .process = process_with(reader, pid),
                    .kind = (uint8_t)kind,
                    .device = gpu_at(reader, cells, pid, kind <= RECORD_MEMSET)};
}

static int64_t product(Cells *cells, const char *const sides[3], int most) {
    int64_t total = 1;
    for (int i = 0; i < 3; i++) {
        int side = has_cell(cells, sides[i]) ? bounded(cells, sides[i], most) : most;
        total = MIN(most, total * side);
    }
    return total;
}

static bool take_kernel(void *context, Cells *cells, Error *error) {
    Reader *reader = context;
    Record kernel = on_device(reader, cells, RECORD_KERNEL);
    const char *name =
        string_at(reader, cells, has_cell(cells, "demangledName") ? "demangledName" : "shortName");
    kernel.name = (uint32_t)span_name_add(&reader->recording->names, name);
    kernel.amount = product(cells, (const char *[]){"gridX", "gridY", "gridZ"}, INT32_MAX);
    kernel.block = (uint16_t)product(cells, (const char *[]){"blockX", "blockY", "blockZ"}, 1024);
    kernel.registers = (uint16_t)bounded(cells, "registersPerThread", UINT8_MAX);
    kernel.shared = (uint32_t)(bounded(cells, "staticSharedMemory", MIB) +
                               bounded(cells, "dynamicSharedMemory", MIB));
    return add_timed(reader->recording, kernel, error);
}

// By default, a graph's launch has one record for all its nodes.
static bool take_whole_graph(void *context, Cells *cells, Error *error) {
    Reader *reader = context;
    Record graph = on_device(reader, cells, RECORD_KERNEL);
    graph.name = (uint32_t)span_name_add(&reader->recording->names, "a whole graph");
    graph.amount = UNKNOWN_GRID;
    graph.block = 1024;
    reader->has_whole_graphs = true;
    return add_timed(reader->recording, graph, error);
}

// Pages that move by themselves are a part of whatever touched them, and no copy of the program's.
static bool take_copy(void *context, Cells *cells, Error *error) {
    Reader *reader = context;
    int64_t kind = number_at(cells, "copyKind");
    bool up = kind == TO_DEVICE || kind == TO_ARRAY || kind == PAGES_TO_DEVICE;
    bool down = kind == TO_HOST || kind == ARRAY_TO_HOST || kind == PAGES_TO_HOST;
    bool pages = kind >= PAGES_TO_DEVICE && kind <= PAGES_BETWEEN_DEVICES;
    if (pages && number_at(cells, "migrationCause") != PREFETCHED)
        return down ||
               add_timed(reader->recording, on_device(reader, cells, RECORD_PAGE_FAULTS), error);
    if (pages && number_at(cells, "correlationId") == 0) { // so it has no call and no stream
        reader->migrations++;
        return true;
    }
    Record copy = on_device(reader, cells,
                            up     ? RECORD_UPLOAD
                            : down ? RECORD_DOWNLOAD
                                   : RECORD_DEVICE_COPY);
    const char *host_side = up ? "srcKind" : "dstKind";
    copy.variety = !pages && has_cell(cells, host_side) && number_at(cells, host_side) == PAGEABLE
                       ? HOST_PAGEABLE
                       : HOST_PINNED;
    return add_timed(reader->recording, copy, error);
}

static bool take_memset(void *context, Cells *cells, Error *error) {
    Reader *reader = context;
    return add_timed(reader->recording, on_device(reader, cells, RECORD_MEMSET), error);
}

static bool add_marker(Reader *reader, Cells *cells, RecordKind kind, Error *error) {
    Record marker = on_device(reader, cells, kind);
    marker.start = marker.end = 0;
    marker.id = (uint32_t)number_at(cells, "eventId");
    return add_untimed(reader->recording, marker, error);
}

static bool take_event(void *context, Cells *cells, Error *error) {
    return add_marker(context, cells, RECORD_EVENT, error);
}

// Versions number `syncType` differently, so the call's name says what is waited for.
static int kind_of_wait(const char *call) {
    static const struct {
        const char *part;
        RecordKind kind;
    } waits[] = {{"StreamWaitEvent", RECORD_WAIT},      {"StreamSynchronize", RECORD_STREAM_TARGET},
                 {"StreamQuery", RECORD_STREAM_TARGET}, {"EventSynchronize", RECORD_EVENT_TARGET},
                 {"EventQuery", RECORD_EVENT_TARGET},   {"Synchronize", RECORD_DEVICE_TARGET}};
    for (int i = 0; i < COUNT_OF(waits); i++)
        if (strstr(call, waits[i].part))
            return waits[i].kind;
    return NONE;
}

static bool take_sync(void *context, Cells *cells, Error *error) {
    Reader *reader = context;
    uint64_t key =
        key_of_pair(pid_at(cells, "globalPid"), (uint32_t)number_at(cells, "correlationId"));
    int kind = lookup_find(&reader->waits, key);
    if (kind == NONE)
        return true;
    bool has_event = has_cell(cells, "eventId") && number_at(cells, "eventId") != UINT32_MAX;
    return add_marker(reader, cells,
                      kind == RECORD_WAIT && !has_event ? RECORD_STREAM_TARGET : kind, error);
}

static bool take_call(void *context, Cells *cells, Error *error) {
    Reader *reader = context;
    const char *name = string_at(reader, cells, "nameId");
    reader->saw_start |= strcmp(name, "cuInit") == 0 || strcmp(name, "cuModuleGetLoadingMode") == 0;
    uint32_t pid = pid_at(cells, "globalTid");
    Record call = {.start = number_at(cells, "start"),
                   .end = number_at(cells, "end"),
                   .correlation = (uint32_t)number_at(cells, "correlationId"),
                   .owner = low_id(number_at(cells, "globalTid")),
                   .name = call_named(reader->recording, name),
                   .process = process_with(reader, pid)};
    int wait = kind_of_wait(name);
    if (wait != NONE)
        lookup_add(&reader->waits, key_of_pair(pid, call.correlation), wait);
    return add_timed(reader->recording, call, error);
}

static bool take_range(void *context, Cells *cells, Error *error) {
    Reader *reader = context;
    int64_t type = number_at(cells, "eventType");
    int process = ids_find(&reader->pids, pid_at(cells, "globalTid"));
    if ((type != PUSHED_RANGE && type != STARTED_RANGE) || !has_cell(cells, "end") ||
        process == NONE)
        return true;
    Record range = range_named(reader->recording,
                               has_cell(cells, "text") ? text_at(cells, "text")
                                                       : string_at(reader, cells, "textId"),
                               false);
    range.start = number_at(cells, "start");
    range.end = number_at(cells, "end");
    range.owner = low_id(number_at(cells, "globalTid"));
    range.process = (uint16_t)MIN(process, UINT16_MAX);
    return add_timed(reader->recording, range, error);
}

// A context's row names its legacy default stream.
static bool take_stream(void *context, Cells *cells, Error *error) {
    Reader *reader = context;
    int process = ids_find(&reader->pids, low_id(number_at(cells, "processId")));
    bool is_context = has_cell(cells, "nullStreamId");
    int64_t flag = is_context ? NULL_STREAM_FLAG : number_at(cells, "flag");
    Record stream = {.amount = (int32_t)number_at(cells, "priority"),
                     .owner = (uint32_t)number_at(cells, is_context ? "nullStreamId" : "streamId"),
                     .process = (uint16_t)MIN(process, UINT16_MAX),
                     .kind = RECORD_STREAM,
                     .variety = flag == NULL_STREAM_FLAG ? STREAM_DEFAULT
                                : flag == BLOCKING_FLAG  ? STREAM_BLOCKING
                                                         : STREAM_NONBLOCKING};
    return process == NONE || add_untimed(reader->recording, stream, error);
}

static bool read_tables(Reader *reader, Database *database, Error *error) {
    static const struct {
        const char *name;
        CellsTaker *take;
    } tables[] = {{"StringIds", take_string},
                  {"TARGET_INFO_CUDA_DEVICE", take_numbering},
                  {"TARGET_INFO_GPU", take_gpu},
                  {"TARGET_INFO_CUDA_GPU", take_gpu},
                  {"CUPTI_ACTIVITY_KIND_KERNEL", take_kernel},
                  {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", take_whole_graph},
                  {"CUPTI_ACTIVITY_KIND_MEMCPY", take_copy},
                  {"CUPTI_ACTIVITY_KIND_MEMSET", take_memset},
                  {"CUPTI_ACTIVITY_KIND_CUDA_EVENT", take_event},
                  {"CUPTI_ACTIVITY_KIND_RUNTIME", take_call},
                  {"CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", take_sync},
                  {"NVTX_EVENTS", take_range},
                  {"TARGET_INFO_CUDA_CONTEXT_INFO", take_stream},
                  {"TARGET_INFO_CUDA_STREAM", take_stream},
                  {"META_DATA_CAPTURE", take_setting}};
    for (int i = 0; i < COUNT_OF(tables); i++)
        if (!database_read(database, tables[i].name, tables[i].take, reader, error))
            return false;
    return reader->string_ids.count > 0 || reader->recording->work.count > 0 ||
           FAIL(error, "it is an SQLite database, but not one that Nsight Systems exported");
}

bool read_nsys(Input *input, Recording *recording, Device *devices, Error *error) {
    Reader reader = {recording, .devices = devices};
    Database database;
    recording->zero = CLOCK_OFFSET;
    bool ok = database_open(&database, input, error) && read_tables(&reader, &database, error);
    database_close(&database);
    if (ok)
        recording_add(
            recording,
            (Record){.owner = BY_NSIGHT, .kind = RECORD_PROFILER, .variety = !reader.saw_start});
    if (reader.has_whole_graphs)
        recording_note(recording, "each graph's launch counts as one kernel, and nsys profile "
                                  "--cuda-graph-trace=node would record its nodes");
    if (reader.migrations > 0)
        recording_note(recording,
                       "the file ties %d prefetch%s of managed memory to no call, so %s left out",
                       reader.migrations, reader.migrations == 1 ? "" : "es",
                       reader.migrations == 1 ? "it is" : "they are");
    for (int i = 0; i < reader.string_ids.count; i++)
        free(reader.strings[i]);
    free(reader.strings);
    ids_free(&reader.string_ids);
    ids_free(&reader.pids);
    lookup_free(&reader.gpus);
    lookup_free(&reader.context_gpus);
    lookup_free(&reader.waits);
    return ok;
}
