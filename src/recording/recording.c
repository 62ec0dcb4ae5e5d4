#include "recording/recording.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/text.h"
#include "plan/action.h"
#include "plan/timeline.h"

static Records *list_for(Recording *recording, RecordKind kind) {
    switch (kind) {
    case RECORD_CALL:
        return &recording->calls;
    case RECORD_RANGE:
        return &recording->ranges;
    case RECORD_SAMPLE:
        return &recording->samples;
    case RECORD_SITE:
    case RECORD_PROCESS:
    case RECORD_PROFILER:
    case RECORD_GPU:
    case RECORD_RANK:
    case RECORD_CLOCK:
    case RECORD_STREAM:
    case RECORD_DEPENDENCY:
    case RECORD_CLONE:
    case RECORD_PAGE_FAULTS:
    case RECORD_CONNECTIONS:
    case RECORD_EAGER_LOADING:
    case RECORD_CUT_SHORT:
    case RECORD_SOURCE:
    case RECORD_FEW_STACKS:
        return &recording->facts;
    default:
        return &recording->work;
    }
}

void recording_add(Recording *recording, Record record) {
    Records *list = list_for(recording, record.kind);
    PUSH(list->at, list->count, record);
}

// NULL if the variable is not set. The value may be in quotes.
static const char *value_of(const char *environment, const char *assignment) {
    const char *found = strstr(environment, assignment);
    return found ? found + strlen(assignment) + (found[strlen(assignment)] == '"') : NULL;
}

void recording_add_settings(Recording *recording, const char *environment) {
    const char *connections = value_of(environment, "CUDA_DEVICE_MAX_CONNECTIONS=");
    const char *loading = value_of(environment, "CUDA_MODULE_LOADING=");
    if (connections)
        recording_add(recording, (Record){.kind = RECORD_CONNECTIONS,
                                          .amount = strtol(connections, NULL, 10)});
    if (loading && strncasecmp(loading, "EAGER", strlen("EAGER")) == 0)
        recording_add(recording, (Record){.kind = RECORD_EAGER_LOADING});
}

// An outer call comes before those that it makes.
static int compare_starts(const void *left, const void *right) {
    const Record *a = left;
    const Record *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->end < b->end) - (a->end > b->end);
}

static int compare_correlations(const void *left, const void *right) {
    uint64_t a = correlation_of(left);
    uint64_t b = correlation_of(right);
    return a != b ? (a > b) - (a < b) : compare_starts(left, right);
}

static void sort_records(Records records, int (*compare)(const void *, const void *)) {
    int sorted = 1;
    while (sorted < records.count && compare(&records.at[sorted - 1], &records.at[sorted]) <= 0)
        sorted++;
    if (sorted < records.count)
        qsort(records.at, (size_t)records.count, sizeof *records.at, compare);
}

void recording_sort(Recording *recording) {
    sort_records(recording->calls, compare_starts);
    sort_records(recording->ranges, compare_starts);
    sort_records(recording->work, compare_correlations);
}

const Record *recording_fact(const Recording *recording, RecordKind kind) {
    for (int i = 0; i < recording->facts.count; i++)
        if (recording->facts.at[i].kind == kind)
            return &recording->facts.at[i];
    return NULL;
}

int recording_size(const Recording *recording) {
    return recording->calls.count + recording->work.count + recording->facts.count +
           recording->ranges.count + recording->samples.count;
}

void recording_note(Recording *recording, const char *format, ...) {
    Error note;
    va_list arguments;
    va_start(arguments, format);
    format_into(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    APPEND(recording->note.text, "%s%s", *recording->note.text ? "; " : "", note.text);
}

void recording_drop_records(Recording *recording) {
    free(recording->calls.at);
    free(recording->work.at);
    free(recording->facts.at);
    free(recording->ranges.at);
    free(recording->samples.at);
    ids_free(&recording->sites);
    recording->samples = recording->ranges = recording->calls = recording->work = recording->facts =
        (Records){0};
}

void recording_free(Recording *recording) {
    recording_drop_records(recording);
    names_free(&recording->names);
}

static void count_work(const Recording *recording, int counts[MOST_GPUS]) {
    for (int i = 0; i < recording->work.count; i++)
        counts[recording->work.at[i].device] += record_is_timed_work(&recording->work.at[i]);
}

int recording_busiest_device(const Recording *recording) {
    int counts[MOST_GPUS] = {0};
    count_work(recording, counts);
    int busiest = 0;
    for (int device = 0; device < MOST_GPUS; device++)
        busiest = counts[device] > counts[busiest] ? device : busiest;
    return counts[busiest] > 0 ? busiest : NONE;
}

int recording_gpu_count(const Recording *recording) {
    int counts[MOST_GPUS] = {0};
    count_work(recording, counts);
    int used = 0;
    for (int device = 0; device < MOST_GPUS; device++)
        used += counts[device] > 0;
    return used;
}

char *without_call_suffix(char *name) {
    char *version = strstr(name, "_v");
    if (version && isdigit((unsigned char)version[2]))
        *version = '\0';
    char *per_thread = strstr(name, "_pt");
    if (per_thread)
        *per_thread = '\0';
    return name;
}

// emit_nvtx() writes "aten::mul, op_id = 314339", with more after it.
Record range_named(Recording *recording, const char *name, bool is_operator) {
    size_t length = strlen(name);
    static const char *const tails[] = {", seq = ", ", op_id = ", ", sizes = "};
    for (int i = 0; i < COUNT_OF(tails); i++) {
        const char *tail = strstr(name, tails[i]);
        length = tail ? MIN(length, (size_t)(tail - name)) : length;
        is_operator |= tail != NULL;
    }
    static const char *const libraries[] = {"aten::", "cub::", "thrust::", "nccl"};
    for (int i = 0; i < COUNT_OF(libraries); i++)
        is_operator |= starts_with(name, libraries[i]);
    is_operator &= !strstr(name, "ProfilerStep");
    char *cut = name[length] ? new_text("%.*s", (int)length, name) : NULL;
    Record range = {.name = (uint32_t)span_name_add(&recording->names, cut ? cut : name),
                    .kind = RECORD_RANGE,
                    .variety = is_operator ? RANGE_OPERATOR : RANGE_NAMED};
    free(cut);
    return range;
}

int action_of_record(const Record *record) {
    switch (record->kind) {
    case RECORD_KERNEL:
        return DO_KERNEL;
    case RECORD_UPLOAD:
        return DO_H2D;
    case RECORD_DOWNLOAD:
        return DO_D2H;
    case RECORD_DEVICE_COPY:
        return DO_D2D;
    case RECORD_MEMSET:
        return DO_MEMSET;
    case RECORD_EVENT:
        return DO_RECORD;
    case RECORD_WAIT:
        return DO_WAIT;
    case RECORD_WAIT_VALUE:
        return DO_WAIT_VALUE;
    case RECORD_HOST_FUNCTION:
        return DO_HOST_FUNCTION;
    default:
        return NONE;
    }
}
