// PyTorch's profiler writes a Chrome trace through its library Kineto. The categories had other
// names until 2022. The pid of a device event is a GPU's number, and not its process's.
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/lookup.h"
#include "plan/timeline.h"
#include "recording/import/json_events.h"
#include "recording/import/processes.h"
#include "recording/import/reader.h"
#include "recording/sites.h"

typedef enum {
    PHASE,
    CATEGORY,
    NAME,
    PID,
    TID,
    START,
    DURATION,
    DEVICE,
    STREAM,
    CORRELATION,
    BYTES,
    GRID,
    BLOCK,
    REGISTERS,
    SHARED,
    AWAITED_STREAM,
    AWAITED_RECORD,
    CALL_STACK,
    PRIORITY,
    COPY_KIND,
    SOURCE_KIND,
    TARGET_KIND,
    XLA_MODULE,
    XLA_KERNEL,
    ID,
    MAJOR,
    MINOR,
    SMS,
    SM_THREAD_LIMIT,
    SM_REGISTER_LIMIT,
    SM_SHARED_LIMIT,
    MEMORY,
    RANK,
    WORLD,
    GROUP_NAME,
    GROUP_RANKS,
    ELEMENTS,
    ELEMENT_TYPE,
    TO_RANK,
    FROM_RANK,
    MEMBER_COUNT,
} Member;

static const char *const member_names[] = {"ph",
                                           "cat",
                                           "name",
                                           "pid",
                                           "tid",
                                           "ts",
                                           "dur",
                                           "device",
                                           "stream",
                                           "correlation",
                                           "bytes",
                                           "grid",
                                           "block",
                                           "registers per thread",
                                           "shared memory",
                                           "wait_on_stream",
                                           "wait_on_cuda_event_record_corr_id",
                                           "Call stack",
                                           "priority",
                                           "copy kind",
                                           "src kind",
                                           "dst kind",
                                           "hlo_module",
                                           "kernel_details",
                                           "id",
                                           "computeMajor",
                                           "computeMinor",
                                           "numSms",
                                           "maxThreadsPerMultiprocessor",
                                           "regsPerMultiprocessor",
                                           "sharedMemPerMultiprocessor",
                                           "totalGlobalMem",
                                           "rank",
                                           "world_size",
                                           "Process Group Name",
                                           "Process Group Ranks",
                                           "In msg nelems",
                                           "dtype",
                                           "Dst Rank",
                                           "Src Rank",
                                           NULL};
ONE_ROW_EACH(member_names, MEMBER_COUNT);

typedef struct {
    Recording *recording;
    Device *devices;
    Ids events; // the correlations of the calls that recorded them
    Processes processes;
    Ids streams;        // whose priority is known
    Lookup sites;       // by a function's name
    int known, foreign; // events, by whether PyTorch has their category
    int untimed;
    bool is_of_xla;
} Reader;

typedef const char *const *Event;

static int64_t integer(const char *text) {
    return strtoll(text, NULL, 10);
}

static int bounded(const char *text, int most) {
    return (int)MAX(0, MIN(integer(text), most));
}

// Of a grid or a block.
static int64_t product(const char *list, int64_t most) {
    int64_t total = *list != '\0';
    for (char *end = NULL; *list; list = end) {
        int64_t size = strtoll(list, &end, 10);
        if (end == list)
            break;
        total = MIN(most, total * MAX(0, MIN(size, most)));
    }
    return total;
}

// A double would lose the nanoseconds of a time since 1970.
static int64_t nanoseconds(const char *microseconds) {
    return llroundl(fmaxl(-4e18L, fminl(4e18L, strtold(microseconds, NULL) * 1000)));
}

static bool add_event(Reader *reader, Event event, Record record, Error *error) {
    if (!*event[START] || !*event[DURATION]) {
        reader->untimed++;
        return true;
    }
    record.start = nanoseconds(event[START]);
    record.end = record.start + nanoseconds(event[DURATION]);
    record.process = record.end == 0 ? reader->processes.current
                                     : process_seen_at(&reader->processes, record.start);
    return add_timed(reader->recording, record, error);
}

// Threads are numbers in some files and text in others.
static uint32_t thread_of(Event event) {
    return (uint32_t)(key_of_bytes(event[TID], strlen(event[TID])) % UINT32_MAX);
}

static Record in_stream(Event event, RecordKind kind) {
    return (Record){.correlation = (uint32_t)integer(event[CORRELATION]),
                    .owner = (uint32_t)integer(event[STREAM]),
                    .kind = (uint8_t)kind,
                    .device = (uint8_t)integer(event[*event[DEVICE] ? DEVICE : PID])};
}

static int element_bytes(const char *type) {
    static const char *const types[] = {" Half BFloat16 Short ", " Float Int ", " Double Long "};
    for (int i = 0; i < COUNT_OF(types); i++)
        if (strstr(types[i], label(" %.20s ", type).text))
            return 2 << i;
    return 1;
}

// Two groups can have the same name, or the same ranks, but not both.
static Record collective_of(Event event) {
    uint64_t group = key_of_bytes(event[GROUP_NAME], strlen(event[GROUP_NAME])) +
                     key_of_bytes(event[GROUP_RANKS], strlen(event[GROUP_RANKS]));
    Peer peer = *event[TO_RANK]     ? 1 + bounded(event[TO_RANK], INT16_MAX - 1)
                : *event[FROM_RANK] ? -1 - bounded(event[FROM_RANK], INT16_MAX - 1)
                                    : 0;
    return (Record){.amount = MAX(0, MIN(integer(event[ELEMENTS]), INT64_MAX / 8)) *
                              element_bytes(event[ELEMENT_TYPE]),
                    .correlation = (uint32_t)integer(event[CORRELATION]),
                    .id = (uint32_t)group | 1,
                    .shared = (uint32_t)peer,
                    .kind = RECORD_COLLECTIVE};
}

// A record with no times, of the process that the file has come to.
static bool add_fact(Reader *reader, Record record, Error *error) {
    record.process = reader->processes.current;
    return add_untimed(reader->recording, record, error);
}

// Whether the current process comes to this stream or event for the first time.
static bool is_new(const Reader *reader, Ids *seen, uint32_t number) {
    int known = seen->count;
    return ids_add(seen, key_of_pair(reader->processes.current, number)) == known;
}

static bool take_kernel(Reader *reader, Event event, Error *error) {
    Record kernel = in_stream(event, RECORD_KERNEL);
    kernel.name = (uint32_t)span_name_add(&reader->recording->names, event[NAME]);
    kernel.amount = *event[GRID] ? product(event[GRID], INT32_MAX) : UNKNOWN_GRID;
    kernel.block = (uint16_t)(*event[BLOCK] ? product(event[BLOCK], 1024) : 1024);
    kernel.registers = (uint16_t)bounded(event[REGISTERS], UINT8_MAX);
    kernel.shared = (uint32_t)bounded(event[SHARED], INT32_MAX);
    Record stream = {.amount = (int32_t)integer(event[PRIORITY]),
                     .owner = kernel.owner,
                     .kind = RECORD_STREAM,
                     .variety = STREAM_NONBLOCKING};
    return (!*event[PRIORITY] || !is_new(reader, &reader->streams, kernel.owner) ||
            add_fact(reader, stream, error)) &&
           (!*event[ELEMENTS] || add_fact(reader, collective_of(event), error)) &&
           add_event(reader, event, kernel, error);
}

// Its name is such as "Memcpy HtoD (Pageable -> Device)". The Cuspy back end calls every copy
// "Memcpy", and has those words in its args.
static bool take_copy(Reader *reader, Event event, Error *error) {
    char name[256];
    SET_TEXT(name, "%.100s %.40s %.40s %.40s", event[NAME], event[COPY_KIND], event[SOURCE_KIND],
             event[TARGET_KIND]);
    Record copy =
        in_stream(event, strstr(name, "Memset")                         ? RECORD_MEMSET
                         : strstr(name, "HtoD") || strstr(name, "HtoA") ? RECORD_UPLOAD
                         : strstr(name, "DtoH") || strstr(name, "AtoH") ? RECORD_DOWNLOAD
                                                                        : RECORD_DEVICE_COPY);
    copy.amount = integer(event[BYTES]);
    copy.variety = strcasestr(name, "pageable") ? HOST_PAGEABLE : HOST_PINNED;
    return add_event(reader, event, copy, error);
}

static bool is_not_of_cuda(const char *device, Error *error) {
    return FAIL(error, "it is from %s, and streamlab knows only CUDA's rules", device);
}

static bool take_call(Reader *reader, Event event, Error *error) {
    if (starts_with(event[NAME], "hip"))
        return is_not_of_cuda("an AMD GPU", error);
    process_calls_cuda(&reader->processes, integer(event[PID]));
    Record call = {.correlation = (uint32_t)integer(event[CORRELATION]),
                   .owner = thread_of(event),
                   .name = call_named(reader->recording, event[NAME])};
    return add_event(reader, event, call, error);
}

// A wait names its event by the call that recorded it, which is all that shows that call's stream.
static bool take_sync(Reader *reader, Event event, Error *error) {
    RecordKind kind = strcmp(event[NAME], "Stream Wait Event") == 0 ? RECORD_WAIT
                      : strcmp(event[NAME], "Stream Sync") == 0     ? RECORD_STREAM_TARGET
                      : strcmp(event[NAME], "Event Sync") == 0      ? RECORD_EVENT_TARGET
                                                                    : RECORD_DEVICE_TARGET;
    Record wait = in_stream(event, kind);
    wait.id = (uint32_t)integer(event[AWAITED_RECORD]);
    Record record = {.correlation = wait.id,
                     .owner = (uint32_t)integer(event[AWAITED_STREAM]),
                     .id = wait.id,
                     .kind = RECORD_EVENT,
                     .device = wait.device};
    bool is_named = integer(event[AWAITED_RECORD]) > 0 && integer(event[AWAITED_STREAM]) >= 0;
    if (is_named && is_new(reader, &reader->events, wait.id) && !add_fact(reader, record, error))
        return false;
    return (kind == RECORD_EVENT_TARGET && !is_named) || add_fact(reader, wait, error);
}

// "train.py(41): load_batch", or such as "<built-in function sleep>". Works in place.
static Site site_of_frame(char *frame, bool is_opening) {
    char *close = strstr(frame, "): ");
    char *open = close ? memrchr(frame, '(', (size_t)(close - frame)) : NULL;
    Site site = {.file = "<built-in>", .function = frame, .text = "", .is_opening = is_opening};
    if (open) {
        *open = '\0';
        site.file = frame;
        site.function = close + strlen("): ");
        site.line = bounded(open + 1, INT32_MAX);
    }
    site.authorship = authorship_of_python(site.file);
    return site;
}

static bool add_frame(Reader *reader, Event event, uint32_t site, Error *error) {
    Record frame = {
        .owner = thread_of(event), .id = site, .kind = RECORD_RANGE, .variety = RANGE_FRAME};
    return add_event(reader, event, frame, error);
}

// An operator's frames come innermost first, with a semicolon between them. Gives the user's, or
// else a library's, or else 0.
static uint32_t site_of_operator(Reader *reader, const char *frames) {
    char *copy = new_text("%s", frames);
    Site best = {0};
    for (char *rest = copy; rest && best.authorship != OF_THE_USER;) {
        Site site = site_of_frame(strsep(&rest, ";"), false);
        if (site.authorship > best.authorship)
            best = site;
    }
    uint32_t site = best.file ? recording_add_site(reader->recording, best) : 0;
    free(copy);
    return site;
}

// A method's name ends with its object's address.
static bool take_function(Reader *reader, Event event, Error *error) {
    const char *address = strstr(event[NAME], " at 0x");
    size_t length = address ? (size_t)(address - event[NAME]) : strlen(event[NAME]);
    int *site = lookup_add(&reader->sites, key_of_bytes(event[NAME], length), NONE);
    if (*site == NONE) {
        char *frame = new_text("%.*s%s", (int)length, event[NAME], address ? ">" : "");
        *site = (int)recording_add_site(reader->recording, site_of_frame(frame, true));
        free(frame);
    }
    return add_frame(reader, event, (uint32_t)*site, error);
}

static bool take_range(Reader *reader, Event event, Error *error) {
    Record range = range_named(reader->recording, event[NAME],
                               strcmp(event[CATEGORY], "user_annotation") != 0);
    range.owner = thread_of(event);
    return add_event(reader, event, range, error) &&
           (!*event[CALL_STACK] ||
            add_frame(reader, event, site_of_operator(reader, event[CALL_STACK]), error));
}

static void take_device(Reader *reader, Event facts) {
    Device *device = &reader->devices[(uint8_t)integer(facts[ID])];
    *device = (Device){.sms = bounded(facts[SMS], MOST_SMS),
                       .threads_per_sm = bounded(facts[SM_THREAD_LIMIT], INT32_MAX),
                       .registers_per_sm = bounded(facts[SM_REGISTER_LIMIT], INT32_MAX),
                       .shared_per_sm = bounded(facts[SM_SHARED_LIMIT], INT32_MAX),
                       .memory_bytes = integer(facts[MEMORY])};
    SET_TEXT(device->name, "%s", facts[NAME]);
    if (*facts[MAJOR])
        SET_TEXT(device->compute_capability, "%d.%d", bounded(facts[MAJOR], 99),
                 bounded(facts[MINOR], 99));
}

// What streamlab has no use for may still say what the file is.
static bool take_other(Reader *reader, Event event, Error *error) {
    static const char *const devices[][2] = {
        {"mtia_", "one of Meta's MTIA accelerators"},
        {"xpu_", "an Intel GPU"},
        {"hpu_", "an Intel Gaudi accelerator"},
        {"privateuse1_", "a device that a PyTorch plug-in drives"}};
    for (int i = 0; i < COUNT_OF(devices); i++)
        if (strncasecmp(event[CATEGORY], devices[i][0], strlen(devices[i][0])) == 0)
            return is_not_of_cuda(devices[i][1], error);
    reader->foreign += strcmp(event[CATEGORY], "Trace") != 0; // PyTorch's span of the whole
    reader->is_of_xla |= *event[XLA_MODULE] || *event[XLA_KERNEL] ||
                         strstr(event[NAME], "PjitFunction") || strstr(event[NAME], "XlaModule");
    return true;
}

static bool take(void *context, JsonList list, const JsonMembers members, Error *error) {
    static const struct {
        const char *category;
        bool (*take)(Reader *reader, Event event, Error *error);
        bool is_on_host;
    } takers[] = {{"cpu_op", take_range, true},          {"python_function", take_function, true},
                  {"cuda_runtime", take_call, true},     {"kernel", take_kernel, false},
                  {"cuda_driver", take_call, true},      {"gpu_memcpy", take_copy, false},
                  {"gpu_memset", take_copy, false},      {"cuda_sync", take_sync, false},
                  {"user_annotation", take_range, true}, {"Operator", take_range, true},
                  {"Runtime", take_call, true},          {"Memcpy", take_copy, false},
                  {"Memset", take_copy, false}};
    Reader *reader = context;
    if (list == IN_DEVICES)
        take_device(reader, members);
    if (list == IN_JOB && *members[RANK])
        reader->processes.own = (RankInJob){.rank = bounded(members[RANK], INT32_MAX - 1),
                                            .world = bounded(members[WORLD], INT32_MAX)};
    if (list != IN_EVENTS || *members[PHASE] != 'X')
        return true;
    for (int i = 0; i < COUNT_OF(takers); i++)
        if (strcasecmp(members[CATEGORY], takers[i].category) == 0) {
            reader->known++;
            come_to_event(&reader->processes, takers[i].is_on_host ? members[PID] : NULL,
                          members[RANK]);
            return takers[i].take(reader, members, error);
        }
    return take_other(reader, members, error);
}

static bool is_pytorchs(const Reader *reader, Error *error) {
    return reader->known > 0 || reader->foreign == 0 ||
           FAIL(error,
                "it is %s, which streamlab does not read. Run the program under streamlab "
                "trace, or record it with Nsight Systems",
                reader->is_of_xla ? "a profile from JAX's or TensorFlow's profiler"
                                  : "a Chrome trace from another tool than PyTorch's profiler");
}

static void note_flaws(Recording *recording, JsonFlaws flaws) {
    if (flaws.values > 0)
        recording_note(
            recording,
            "%d value%s in the file %s not valid JSON, and only text among such values is kept",
            flaws.values, plural(flaws.values), flaws.values == 1 ? "is" : "are");
    if (flaws.objects > 0)
        recording_note(recording,
                       "%d event%s could not be read, so the GPU may look less busy than it was",
                       flaws.objects, plural(flaws.objects));
}

bool read_kineto(Input *input, Recording *recording, Device *devices, Error *error) {
    Reader reader = {recording, devices, .processes = no_processes()};
    JsonFlaws flaws;
    bool ok = json_events_read(input, member_names, take, &reader, &flaws, error) &&
              is_pytorchs(&reader, error);
    flaws.objects += reader.untimed;
    note_flaws(recording, flaws);
    lookup_free(&reader.sites);
    ids_free(&reader.streams);
    ids_free(&reader.events);
    ok = ok && settle_processes(&reader.processes, recording, error);
    processes_free(&reader.processes);
    recording_add(recording,
                  (Record){.owner = BY_PYTORCH, .kind = RECORD_PROFILER, .variety = true});
    return ok;
}
