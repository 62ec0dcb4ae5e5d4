#include "recording/tracer/collect.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/file.h"
#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "plan/timeline.h"
#include "recording/native_stacks.h"
#include "recording/tracer/stacks.h"

// A name in a process's file. A kernel can be named like a call, so each use has its own number.
typedef struct {
    char *symbol;
    int as_call, as_kernel; // in the recording's names, or NONE before the first such use
    int as_site;            // likewise for a stack, in its sites
} Name;

// In an earlier release, one call's.
typedef struct {
    uint32_t site;
    int64_t cost; // the ns that it took to record
} Stack;

// One frame of a stack.
typedef struct {
    uint32_t caller, name;
    int site; // NONE until it is worked out
} Frame;

// One process's files.
typedef struct {
    FILE *file;
    Name *names; // those of that file
    Frame *frames;
    int name_count, frame_count;
    bool ended;
    bool is_past_cut; // in that file, as of the latest record with a time
    Stacks sites;
    Ids stacked;   // the correlations of the calls that have a stack
    Stack *stacks; // for each of those
    Ids markers;
    Record *halves;          // for each of those, the start or end that came first
    int64_t gpus[MOST_GPUS]; // by the process's number for it: which physical one it is, or 0
} Reader;

// What went wrong, over all the processes.
typedef struct {
    int unfinished; // those that did not leave in good order
    int untimed;    // kernels, copies and memsets that came with no times
    int64_t dropped;
    int64_t cut;   // what began later is left out, as there were too many records; or INT64_MAX
    Names missing; // what the machine did not allow
    Error trouble; // why some process could not be traced; or empty
} Losses;

static uint32_t number_of(Name *name, bool is_call, Recording *recording) {
    int *number = is_call ? &name->as_call : &name->as_kernel;
    if (*number == NONE) {
        char *text = demangle(name->symbol);
        *number = span_name_add(&recording->names, is_call ? without_call_suffix(text) : text);
        free(text);
    }
    return (uint32_t)*number;
}

static bool read_name(Reader *reader, int64_t length) {
    static char symbol[LONGEST_NAME + 1];
    if (length < 0 || length > LONGEST_NAME ||
        fread(symbol, 1, (size_t)length, reader->file) != (size_t)length)
        return false;
    symbol[length] = '\0';
    PUSH(reader->names, reader->name_count, ((Name){new_text("%s", symbol), NONE, NONE, NONE}));
    return true;
}

static void take_stack(Reader *reader, const Record *stack) {
    Name *name = &reader->names[stack->name];
    if (name->as_site == NONE)
        name->as_site = (int)site_of_stack(&reader->sites, name->symbol);
    int known = reader->stacked.count;
    if (ids_add(&reader->stacked, stack->correlation) == known)
        PUSH(reader->stacks, known, ((Stack){(uint32_t)name->as_site, stack->end - stack->start}));
}

// A Python frame is a site by itself. A native one can only be read with all its callers.
static bool take_frame(Reader *reader, Record record) {
    if (record.id > (uint32_t)reader->frame_count)
        return false;
    Frame frame = {.caller = record.id, .name = record.name, .site = NONE};
    const char *text = reader->names[record.name].symbol;
    if (*text == ' ')
        frame.site = (int)site_of_python_frame(
            &reader->sites, text,
            record.id ? (uint32_t)MAX(0, reader->frames[record.id - 1].site) : 0);
    PUSH(reader->frames, reader->frame_count, frame);
    return true;
}

static uint32_t site_of_frame(Reader *reader, uint32_t innermost) {
    if (innermost == 0 || innermost > (uint32_t)reader->frame_count)
        return 0;
    Frame *frame = &reader->frames[innermost - 1];
    if (frame->site != NONE)
        return (uint32_t)frame->site;
    uintptr_t addresses[MOST_UNWOUND];
    int count = 0;
    for (uint32_t at = innermost; at > 0 && count < MOST_UNWOUND;
         at = reader->frames[at - 1].caller)
        addresses[count++] = strtoull(reader->names[reader->frames[at - 1].name].symbol, NULL, 16);
    frame->site = (int)site_of_addresses(&reader->sites, addresses, count);
    return (uint32_t)frame->site;
}

// A range's start and its end may come in either order.
static void take_marker(Reader *reader, Recording *recording, Record marker) {
    int known = reader->markers.count;
    int index = ids_add(&reader->markers, marker.id);
    if (index == known) {
        PUSH(reader->halves, known, marker);
        return;
    }
    Record start = marker.start > 0 ? marker : reader->halves[index];
    int64_t end = marker.start > 0 ? reader->halves[index].end : marker.end;
    if (start.start <= 0 || end < start.start)
        return;
    Record range = range_named(recording, reader->names[start.name].symbol, false);
    range.start = start.start;
    range.end = end;
    range.owner = start.owner;
    range.process = (uint16_t)recording->processes;
    recording_add(recording, range);
}

// False when the file makes no sense from here on.
static bool take_record(Reader *reader, Recording *recording, Losses *losses, Record record) {
    if (record.kind == RECORD_NAME)
        return read_name(reader, record.amount);
    reader->is_past_cut = record.start > 0 ? record.start > losses->cut : reader->is_past_cut;
    if (reader->is_past_cut && record.kind != RECORD_FRAME && record.kind != RECORD_END)
        return true;
    bool is_named = record_is_named(&record);
    bool has_text = is_named || record.kind == RECORD_TROUBLE || record.kind == RECORD_STACK ||
                    record.kind == RECORD_FRAME ||
                    (record.kind == RECORD_MARKER && record.start > 0);
    if (record.kind >= RECORD_KINDS || (has_text && record.name >= (uint32_t)reader->name_count))
        return false;
    if (record.kind == RECORD_FRAME)
        return take_frame(reader, record);
    if (record.kind == RECORD_SAMPLE || record.kind == RECORD_CALL)
        record.id = site_of_frame(reader, record.id);
    if (record.kind == RECORD_TROUBLE && record.variety) {
        span_name_add(&losses->missing, reader->names[record.name].symbol);
    } else if (record.kind == RECORD_TROUBLE) {
        error_set(&losses->trouble, "%s", reader->names[record.name].symbol);
    } else if (record.kind == RECORD_DROPPED) {
        losses->dropped += record.amount;
    } else if (record.kind == RECORD_STACK) {
        take_stack(reader, &record);
    } else if (record.kind == RECORD_MARKER) {
        take_marker(reader, recording, record);
    } else if (record.kind == RECORD_GPU) {
        reader->gpus[record.device] = record.amount;
    } else if (record.kind == RECORD_END) {
        reader->ended = true;
    } else if (record_is_work(&record) && !record_is_timed_work(&record)) {
        losses->untimed++;
    } else {
        record.name =
            is_named ? number_of(&reader->names[record.name], record.kind == RECORD_CALL, recording)
                     : 0;
        record.process = (uint16_t)recording->processes;
        recording_add(recording, record);
    }
    return true;
}

// Of the numbers from `own` round to the one before it, the first that stands for `gpu`; or NONE.
static int find_gpu(const int64_t known[MOST_GPUS], int own, int64_t gpu) {
    for (int i = 0; i < MOST_GPUS; i++)
        if (known[(own + i) % MOST_GPUS] == gpu)
            return (own + i) % MOST_GPUS;
    return NONE;
}

// Processes that are each shown other GPUs all call theirs 0. A GPU keeps the first number that it
// is given, unless another has that. `known` has the physical GPU of each number, or 0.
static void renumber_gpus(const Reader *reader, int64_t known[MOST_GPUS], Record *work, int count) {
    int numbers[MOST_GPUS];
    for (int own = 0; own < MOST_GPUS; own++) {
        int64_t gpu = reader->gpus[own];
        int found = gpu ? find_gpu(known, own, gpu) : NONE;
        if (gpu && found == NONE)
            found = find_gpu(known, own, 0);
        if (found != NONE)
            known[found] = gpu;
        numbers[own] = found == NONE ? own : found;
    }
    for (int i = 0; i < count; i++)
        work[i].device = (uint8_t)numbers[work[i].device];
}

// An event or a wait was recorded for the GPU that was current, which need not be its stream's.
static void move_to_streams_gpus(Record *work, int count) {
    Lookup gpus = {0}; // by stream
    for (int i = 0; i < count; i++)
        if (record_is_work(&work[i]))
            lookup_set(&gpus, work[i].owner, work[i].device);
    for (int i = 0; i < count; i++) {
        bool has_stream = !record_is_work(&work[i]) && (action_of_record(&work[i]) != NONE ||
                                                        work[i].kind == RECORD_STREAM_TARGET);
        int gpu = has_stream ? lookup_find(&gpus, work[i].owner) : NONE;
        if (gpu != NONE)
            work[i].device = (uint8_t)gpu;
    }
    lookup_free(&gpus);
}

// An earlier release gave some calls a record with their stack, and timed only that.
static void take_earlier_stacks(const Reader *reader, Recording *recording, int first_call) {
    for (int i = first_call; i < recording->calls.count; i++) {
        Record *call = &recording->calls.at[i];
        int stacked = ids_find(&reader->stacked, call->correlation);
        Stack stack = stacked == NONE ? (Stack){0} : reader->stacks[stacked];
        call->id = stack.site;
        call->amount = MAX(call->amount, stack.cost);
    }
    recording_add(recording, (Record){.kind = RECORD_FEW_STACKS});
}

// The libraries that it has loaded show its framework.
static Symbols *open_maps(Recording *recording, Path path) {
    Error unused;
    char *maps = stored_text_read(path_with_suffix(path, MAPS_SUFFIX).text, 64 * MIB, &unused);
    const char *text = maps ? maps : "";
    recording_add(recording, (Record){.process = (uint16_t)recording->processes,
                                      .kind = RECORD_PROCESS,
                                      .variety = (uint8_t)framework_by_libraries(text)});
    Symbols *symbols = symbols_open(text);
    free(maps);
    return symbols;
}

static void close_reader(Reader *reader) {
    free(reader->stacks);
    free(reader->halves);
    ids_free(&reader->stacked);
    ids_free(&reader->markers);
    stacks_close(&reader->sites);
}

static bool has_room(const Recording *recording) {
    return recording_size(recording) < MOST_RECORDS && recording->processes < UINT16_MAX;
}

// Only the first of a process's files need be there. Each has names of its own.
static bool read_file(Reader *reader, Losses *losses, Path path, bool is_needed, Error *error) {
    if (!is_no_pipe(path.text, error))
        return false;
    reader->file = fopen(path.text, "rb");
    if (!reader->file)
        return (!is_needed && errno == ENOENT) ||
               FAIL(error, "cannot read %s: %s", path.text, strerror(errno));
    Record record;
    Recording *recording = reader->sites.recording;
    reader->is_past_cut = false;
    while (has_room(recording) && fread(&record, sizeof record, 1, reader->file) == 1 &&
           take_record(reader, recording, losses, record)) {
    }
    bool ok =
        (has_room(recording) || FAIL(error, "%s is over the limit of %d records or %d processes",
                                     path.text, MOST_RECORDS, UINT16_MAX)) &&
        (!ferror(reader->file) || FAIL(error, "cannot read %s: %s", path.text, strerror(errno)));
    fclose(reader->file);
    while (reader->name_count > 0)
        free(reader->names[--reader->name_count].symbol);
    free(reader->names);
    free(reader->frames);
    reader->names = NULL;
    reader->frames = NULL;
    reader->frame_count = 0;
    return ok;
}

static bool read_process(Recording *recording, Losses *losses, int64_t gpus[MOST_GPUS], Path path,
                         bool quotes_source, Error *error) {
    Reader reader = {.sites = {.recording = recording,
                               .symbols = open_maps(recording, path),
                               .quotes_source = quotes_source}};
    int calls = recording->calls.count;
    int work = recording->work.count;
    bool ok = read_file(&reader, losses, path, true, error) &&
              read_file(&reader, losses, path_with_suffix(path, WORK_SUFFIX), false, error) &&
              read_file(&reader, losses, path_with_suffix(path, SAMPLES_SUFFIX), false, error);
    if (reader.stacks)
        take_earlier_stacks(&reader, recording, calls);
    if (recording->work.count > work) {
        move_to_streams_gpus(&recording->work.at[work], recording->work.count - work);
        renumber_gpus(&reader, gpus, &recording->work.at[work], recording->work.count - work);
    }
    losses->unfinished += !reader.ended && losses->cut == INT64_MAX;
    recording->processes++;
    close_reader(&reader);
    return ok;
}

// Adds the name of each process's first file. Sets errno if it fails.
static bool list_processes(const char *folder, Names *processes) {
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    for (const struct dirent *entry = NULL; (entry = readdir(listing));)
        if (names_records(entry->d_name))
            names_add(processes, entry->d_name);
    closedir(listing);
    return true;
}

bool folder_holds_records(const char *folder) {
    Names processes = {0};
    bool found = list_processes(folder, &processes) && processes.count > 0;
    names_free(&processes);
    return found;
}

static void note_losses(Recording *recording, const Losses *losses) {
    if (losses->unfinished > 0)
        recording_note(
            recording,
            "%d process%s did not end through exit(), so work from before that may be missing",
            losses->unfinished, losses->unfinished == 1 ? "" : "es");
    if (losses->dropped > 0)
        recording_note(recording,
                       "CUPTI dropped %ld record%s, so the GPU looks less busy than it was",
                       (long)losses->dropped, plural(losses->dropped));
    if (losses->untimed > 0)
        recording_note(
            recording,
            "CUPTI gave no times for %d kernel%s or cop%s, so the GPU looks less busy than it was",
            losses->untimed, plural(losses->untimed), losses->untimed == 1 ? "y" : "ies");
    if (losses->cut < INT64_MAX) {
        recording_add(recording, (Record){.kind = RECORD_CUT_SHORT});
        recording_note(recording,
                       "the recording ends early, as it came to the limit of %ld records. --delay "
                       "and --duration choose a part of a run",
                       most_records());
    }
    for (int i = 0; i < losses->missing.count; i++)
        recording_note(recording, "%.300s", losses->missing.at[i]);
    if (*losses->trouble.text)
        recording_note(recording, "a process could not be traced: %.300s", losses->trouble.text);
}

bool recording_collect(Recording *recording, const char *folder, bool quotes_source, Error *error) {
    Names processes = {0};
    if (!list_processes(folder, &processes))
        return FAIL(error, "cannot read %s: %s", folder, strerror(errno));
    Losses losses = {.cut = moment_to_cut(folder, &processes, most_records())};
    int64_t gpus[MOST_GPUS] = {0};
    bool ok = true;
    for (int i = 0; ok && i < processes.count; i++)
        ok = read_process(recording, &losses, gpus, path_in(folder, processes.at[i]), quotes_source,
                          error);
    names_free(&processes);
    note_losses(recording, &losses);
    names_free(&losses.missing);
    for (int i = 0; i < recording->calls.count; i++)
        recording->zero = MIN(recording->zero, recording->calls.at[i].start);
    return ok;
}
