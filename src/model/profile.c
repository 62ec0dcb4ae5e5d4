#include "model/profile.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/embed.h"
#include "base/ini_file.h"
#include "base/text.h"

EMBED(h100_profile, "configs/devices/h100.ini");
EMBED(h200_profile, "configs/devices/h200.ini");

#define LARGEST_FIGURE 1e7
#define LEAST_RATE 1e-3
enum { MOST_SETTINGS = 128 };

typedef struct {
    const char *name;
    size_t offset;
    const char *meaning;
    const char *section; // where it starts one
    double least;
    double assumed; // for a profile that is older than the figure, if it is optional
    bool optional;
    bool by_block; // a figure for each block size
} Figure;

#define AT(member) offsetof(Profile, member)

static const Figure figures[] = {
    {"launch_us", AT(host.launch), "cudaLaunchKernel", .section = "host"},
    {"record_us", AT(host.record), .meaning = "cudaEventRecord, with timing disabled"},
    {"event_us", AT(host.event), .meaning = "cudaEventRecord, with timing"},
    {"wait_us", AT(host.wait), .meaning = "cudaStreamWaitEvent"},
    {"blocking_launch_us", AT(host.blocking_launch),
     .meaning = "what a blocking stream adds to a launch"},
    {"launch_each_us", AT(host.launch_each),
     .meaning = "what each stream with work pending adds to a launch"},
    {"wait_each_us", AT(host.wait_each), .meaning = "to a wait for work that is pending"},
    {"blocking_wait_each_us", AT(host.blocking_wait_each),
     .meaning = "and to any wait in a blocking stream"},
    {"copy_us", AT(host.copy), .meaning = "cudaMemcpyAsync"},
    {"memset_us", AT(host.memset), .meaning = "a small cudaMemsetAsync; a large one is a launch"},
    {"query_us", AT(host.query), .meaning = "cudaStreamQuery"},
    {"sync_us", AT(host.sync), .meaning = "cudaStreamSynchronize, with nothing to wait for"},
    {"wake_us", AT(host.wake), .meaning = "waking a thread that slept, for the device or a lock"},
    {"malloc_us", AT(host.malloc), .meaning = "cudaMalloc or cudaFree, within a mapped page"},
    {"map_us", AT(host.map), .meaning = "and this more to map pages"},
    {"unmap_us", AT(host.unmap), .meaning = "or to unmap them"},
    {"unmap_each_mib_us", AT(host.unmap_each_mib), .meaning = "and this for each MiB"},
    {"graph_us", AT(host.graph), .meaning = "cudaGraphLaunch"},
    {"graph_branch_us", AT(host.graph_branch), .meaning = "and this more to start each branch"},
    {"graph_join_us", AT(host.graph_join), .meaning = "to join each branch"},
    {"graph_copy_us", AT(host.graph_copy), .meaning = "and for each copy"},
    {"thread_crowding", AT(host.thread_crowding),
     .meaning = "what each other thread adds to a call, as a share"},
    {"launch_each_stream_us", AT(host.launch_each_stream),
     .meaning = "what each stream past 48 adds to a launch", .optional = true},
    {"dependent_launch_us", AT(host.dependent_launch),
     .meaning = "a dependent launch, against another", .optional = true, .least = -100},
    {"host_function_us", AT(host.host_function), .meaning = "cudaLaunchHostFunc", .optional = true,
     .assumed = 3},
    {"malloc_async_us", AT(host.malloc_async),
     .meaning = "cudaMallocAsync, from a pool that has the memory", .optional = true, .assumed = 3},
    {"malloc_async_each_us", AT(host.malloc_async_each),
     .meaning = "and this more for each other stream that has allocated", .optional = true},
    {"pool_tracking_us", AT(host.pool_tracking),
     .meaning = "what a pool in use adds to each call that queues something", .optional = true},
    {"free_async_us", AT(host.free_async), .meaning = "cudaFreeAsync", .optional = true,
     .assumed = 1},

    {"dispatch_us", AT(queue.dispatch), "from a call's return to the start of its work",
     .section = "queues"},
    {"gap_us", AT(queue.gap), .meaning = "between kernels in a stream"},
    {"start_each_us", AT(queue.start_each), .meaning = "between the starts of ready kernels"},
    {"block_each_us", AT(queue.block_each),
     .meaning = "the least that each block adds to a kernel"},
    {"handover_us", AT(queue.handover), .meaning = "between a kernel and a copy, either way"},
    {"barrier_us", AT(queue.barrier),
     .meaning = "between the default stream and another, either way"},
    {"timestamp_us", AT(queue.timestamp), .meaning = "a timing event on the device, one at a time"},
    {"notice_us", AT(queue.notice), .meaning = "from the end of work until a waiting call returns"},
    {"least_kernel_us", AT(queue.least_kernel), .meaning = "a kernel of length 0", .least = 1e-3},
    {"depth", AT(queue.depth), .meaning = "operations that a queue takes before a call blocks",
     .least = 1},
    {"graph_gap_us", AT(queue.graph_gap), .meaning = "between kernels in a graph's branch",
     .optional = true, .assumed = 0.9},
    {"dependent_gap_us", AT(queue.dependent_gap),
     .meaning = "from a kernel's end until its dependent goes on", .optional = true,
     .assumed = 0.4},
    {"to_host_function_us", AT(queue.to_host_function),
     .meaning = "waking the thread that runs host functions", .optional = true, .assumed = 100},
    {"from_host_function_us", AT(queue.from_host_function),
     .meaning = "and from its end until its stream goes on", .optional = true, .assumed = 4},
    {"host_function_gap_us", AT(queue.host_function_gap),
     .meaning = "between host functions that take turns", .optional = true, .assumed = 5},

    {"least_copy_us", AT(copy.least), "what a copy takes of its engine, bytes aside",
     .section = "copies", .least = 1e-3},
    {"poll_us", AT(copy.poll),
     .meaning = "how often the copy of the results looks whether it may start; 0 for always",
     .optional = true},
    {"poll_first_us", AT(copy.poll_first), .meaning = "from its call to its first look",
     .optional = true, .least = -100},
    {"poll_late_us", AT(copy.poll_late), .meaning = "from a kernel's end until a look sees that",
     .optional = true, .least = -100},
    {"upload_gb_s", AT(copy.up), .meaning = "from pinned memory", .least = LEAST_RATE},
    {"download_gb_s", AT(copy.down), .meaning = "to pinned memory", .least = LEAST_RATE},
    {"crossing", AT(copy.crossing),
     .meaning = "how many times slower both are when they run at once", .least = 1},
    {"memset_gb_s", AT(copy.memset), .meaning = "filling device memory", .least = LEAST_RATE},
    {"pageable_up_gb_s", AT(copy.stage_up), .meaning = "from pageable memory", .least = LEAST_RATE},
    {"pageable_down_gb_s", AT(copy.stage_down), .meaning = "to pageable memory",
     .least = LEAST_RATE},
    {"cached_up_gb_s", AT(copy.stage_up_cached), .meaning = "the same two, when the buffers fit",
     .least = LEAST_RATE},
    {"cached_down_gb_s", AT(copy.stage_down_cached), .meaning = "the host's cache",
     .least = LEAST_RATE},
    {"host_cache_mib", AT(copy.cache_mib), .meaning = "which holds this much"},

    {"shared_load", AT(loads[KERNEL_SHARED]),
     "the share of an SM that a block of 32, 64 ... 1024 threads uses alone", .section = "kernels",
     .by_block = true},
    {"compute_load", AT(loads[KERNEL_COMPUTE]), .meaning = "the same", .by_block = true},
    {"memory_load", AT(loads[KERNEL_MEMORY]), .meaning = "its share of the device's bandwidth",
     .by_block = true},
};

static int count_in(const Figure *figure) {
    return figure->by_block ? BLOCK_SIZES : 1;
}

static void write_figure(FILE *out, const Figure *figure, const Profile *profile) {
    const double *values = (const double *)((const char *)profile + figure->offset);
    if (figure->section)
        fprintf(out, "\n[%s]\n", figure->section);
    if (figure->by_block)
        fprintf(out, "# %s\n", figure->meaning);
    int width = fprintf(out, "%s =", figure->name);
    for (int i = 0; i < count_in(figure); i++)
        width += fprintf(out, "%s %.4g", i ? "," : "", fmax(figure->least, values[i]));
    if (!figure->by_block)
        fprintf(out, "%*s# %s", width < 30 ? 30 - width : 1, "", figure->meaning);
    fputc('\n', out);
}

void profile_write(FILE *out, const Profile *profile) {
    fputs("# A device file, measured by `streamlab calibrate` for `streamlab predict --profile`.\n"
          "# Change a figure in a copy of this file to ask what if.\n\n[device]\nformat = 1\n",
          out);
    for (const Field *field = device_fields; field->name; field++) {
        fprintf(out, "%s = ", field->name);
        field_write(out, field, &profile->device);
        fputc('\n', out);
    }
    for (int i = 0; i < COUNT_OF(figures); i++)
        write_figure(out, &figures[i], profile);
}

static bool parse_figure(const Figure *figure, char *text, Profile *profile, Error *error) {
    double *values = (double *)((char *)profile + figure->offset);
    double most = figure->by_block ? 1 : LARGEST_FIGURE;
    int count = 0;
    for (; text && count < count_in(figure); count++) {
        if (!parse_real(trim(strsep(&text, ",")), &values[count], error))
            return FAIL_IN(error, "write no unit");
        if (values[count] < figure->least || values[count] > most)
            return FAIL(error, "%g is not from %g to %g", values[count], figure->least, most);
    }
    return (!text && count == count_in(figure)) ||
           FAIL(error, "expected %d number%s, with '.' as the decimal point", count_in(figure),
                plural(count_in(figure)));
}

// The names are the figures', then the device's facts, then "format".
typedef struct {
    Profile *profile;
    const char *names[MOST_SETTINGS];
    int lines[MOST_SETTINGS];
    int count;
} Reader;

static bool parse_setting(Reader *reader, int index, char *text, Error *error) {
    if (index < COUNT_OF(figures))
        return parse_figure(&figures[index], text, reader->profile, error);
    if (index == reader->count - 1)
        return strcmp(text, "1") == 0 ||
               FAIL(error, "this streamlab reads format 1, not %.20s", text);
    return (*text || FAIL(error, "the value is missing")) &&
           field_parse(&device_fields[index - COUNT_OF(figures)], &reader->profile->device, text,
                       error);
}

static bool on_setting(void *context, const char *name, const char *value, int line, Error *error) {
    Reader *reader = context;
    int index = NONE;
    if (!choose_word(reader->names, name, "key", &index, error))
        return false;
    if (reader->lines[index] > 0)
        return FAIL(error, "%s is repeated: line %d sets it too", name, reader->lines[index]);
    reader->lines[index] = line;
    char *text = new_text("%s", value);
    bool ok = parse_setting(reader, index, unquote(text), error) || FAIL_IN(error, "%s", name);
    free(text);
    return ok;
}

static bool is_complete(const Reader *reader, Error *error) {
    for (int i = 0; i < reader->count; i++) {
        if (reader->lines[i] > 0)
            continue;
        if (i >= COUNT_OF(figures) || !figures[i].optional)
            return FAIL(error, "%s is missing", reader->names[i]);
        *(double *)((char *)reader->profile + figures[i].offset) = figures[i].assumed;
    }
    return device_is_usable(&reader->profile->device, error);
}

bool profile_load(const char *name, Profile *profile, Error *error) {
    static const char *const shipped_names[] = {"h100", "h200", NULL};
    const char *const shipped[] = {h100_profile, h200_profile};
    *profile = (Profile){0};
    Reader reader = {.profile = profile};
    for (int i = 0; i < COUNT_OF(figures); i++)
        reader.names[reader.count++] = figures[i].name;
    for (const Field *field = device_fields; field->name; field++)
        reader.names[reader.count++] = field->name;
    reader.names[reader.count++] = "format";
    IniVisitor visitor = {.context = &reader, .setting = on_setting};
    int index = find_word(shipped_names, name);
    if (index == NONE && access(name, F_OK) != 0)
        return FAIL(error, "--profile: '%.200s' is not h100, h200 or a device file", name);
    bool read = index == NONE ? ini_file_read(name, &visitor, error)
                              : ini_text_read(name, shipped[index], &visitor, error);
    return read && (is_complete(&reader, error) || FAIL_IN(error, "%s", name));
}
