#include "recording/tracer/collect.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "plan/timeline.h"
#include "recording/tracer/symbols.h"

// A name in a process's file. A kernel can be named like a call, so each use has its own number.
typedef struct {
    char *symbol;
    int as_call, as_kernel; // in the recording's names, or NONE before the first such use
    int as_site;            // likewise for a stack, in its sites
} Name;

typedef struct {
    uint32_t site;
    int64_t cost;
} Stack;

// One process's file.
typedef struct {
    FILE *file;
    Name *names;
    int name_count;
    bool ended;
    bool quotes_source;
    Symbols *symbols;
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
    bool cut;      // there were more than MOST_RECORDS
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

static uint32_t site_of(Reader *reader, Name *stack, Recording *recording) {
    Site site;
    if (stack->as_site != NONE)
        return (uint32_t)stack->as_site;
    stack->as_site = 0;
    if (strchr(stack->symbol, '\n') ? python_site(stack->symbol, &site)
                                    : native_site(reader->symbols, stack->symbol, &site)) {
        char *text = source_line(site.file, reader->quotes_source ? site.line : 0);
        site.text = text;
        stack->as_site = (int)recording_add_site(recording, site);
        free(text);
    }
    return (uint32_t)stack->as_site;
}

static void take_stack(Reader *reader, Recording *recording, const Record *stack) {
    uint32_t site = site_of(reader, &reader->names[stack->name], recording);
    int known = reader->stacked.count;
    if (ids_add(&reader->stacked, stack->correlation) == known)
        PUSH(reader->stacks, known, ((Stack){site, stack->end - stack->start}));
}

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
    recording_add(recording, (Record){start.start, end, .owner = start.owner, range.name,
                                      .process = (uint16_t)recording->processes, range.kind,
                                      .variety = range.variety});
}

// False when the file makes no sense from here on.
static bool take_record(Reader *reader, Recording *recording, Losses *losses, Record record) {
    if (record.kind == RECORD_NAME)
        return read_name(reader, record.amount);
    bool is_named = record_is_named(&record);
    bool has_text = is_named || record.kind == RECORD_TROUBLE || record.kind == RECORD_STACK ||
                    (record.kind == RECORD_MARKER && record.start > 0);
    if (record.kind >= RECORD_KINDS || (has_text && record.name >= (uint32_t)reader->name_count))
        return false;
    if (record.kind == RECORD_TROUBLE) {
        error_set(&losses->trouble, "%s", reader->names[record.name].symbol);
    } else if (record.kind == RECORD_DROPPED) {
        losses->dropped += record.amount;
    } else if (record.kind == RECORD_STACK) {
        take_stack(reader, recording, &record);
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
    losses->cut = recording_size(recording) >= MOST_RECORDS || recording->processes == UINT16_MAX;
    return true;
}

// Processes that are each shown other GPUs all call theirs 0. A GPU keeps the first number that it
// is given, unless another has that. `known` has the physical GPU of each number.
static void renumber_gpus(const Reader *reader, int64_t known[MOST_GPUS], Record *work, int count) {
    int numbers[MOST_GPUS];
    for (int own = 0; own < MOST_GPUS; own++) {
        int found = NONE;
        for (int i = 0; i < 2 * MOST_GPUS && reader->gpus[own] && found == NONE; i++)
            found = known[(own + i) % MOST_GPUS] == (i < MOST_GPUS ? reader->gpus[own] : 0)
                        ? (own + i) % MOST_GPUS
                        : NONE;
        numbers[own] = found == NONE ? own : found;
        known[numbers[own]] = found == NONE ? known[own] : reader->gpus[own];
    }
    for (int i = 0; i < count; i++)
        work[i].device = (uint8_t)numbers[work[i].device];
}

static void give_calls_their_sites(const Reader *reader, Record *calls, int count) {
    for (int i = 0; i < count; i++) {
        int stacked = ids_find(&reader->stacked, calls[i].correlation);
        Stack stack = stacked == NONE || !reader->stacks ? (Stack){0} : reader->stacks[stacked];
        calls[i].id = stack.site;
        calls[i].amount = stack.cost;
    }
}

// The libraries that it has loaded show its framework.
static Symbols *open_maps(Recording *recording, Path path) {
    Error unused;
    APPEND(path.text, MAPS_SUFFIX);
    char *maps = stored_text_read(path.text, 64 * MIB, &unused);
    const char *text = maps ? maps : "";
    Framework framework = strstr(text, "/libtorch")  ? PYTORCH
                          : strstr(text, "/jaxlib/") ? JAX
                          : strstr(text, "/cupy/")   ? CUPY
                                                     : PLAIN_CUDA;
    recording_add(recording, (Record){.process = (uint16_t)recording->processes,
                                      RECORD_PROCESS,
                                      .variety = (uint8_t)framework});
    Symbols *symbols = symbols_open(text);
    free(maps);
    return symbols;
}

static void close_reader(Reader *reader) {
    fclose(reader->file);
    for (int i = 0; i < reader->name_count; i++)
        free(reader->names[i].symbol);
    free(reader->names);
    free(reader->stacks);
    free(reader->halves);
    ids_free(&reader->stacked);
    ids_free(&reader->markers);
    symbols_close(reader->symbols);
}

static bool read_process(Recording *recording, Losses *losses, int64_t gpus[MOST_GPUS], Path path,
                         bool quotes_source, Error *error) {
    if (!is_no_pipe(path.text, error))
        return false;
    Reader reader = {.file = fopen(path.text, "rb"), .quotes_source = quotes_source};
    if (!reader.file)
        return FAIL(error, "cannot read %s: %s", path.text, strerror(errno));
    reader.symbols = open_maps(recording, path);
    int calls = recording->calls.count;
    int work = recording->work.count;
    Record record;
    while (!losses->cut && fread(&record, sizeof record, 1, reader.file) == 1 &&
           take_record(&reader, recording, losses, record)) {
    }
    bool ok = !ferror(reader.file) || FAIL(error, "cannot read %s: %s", path.text, strerror(errno));
    if (recording->calls.count > calls)
        give_calls_their_sites(&reader, &recording->calls.at[calls],
                               recording->calls.count - calls);
    if (recording->work.count > work)
        renumber_gpus(&reader, gpus, &recording->work.at[work], recording->work.count - work);
    recording->processes++;
    losses->unfinished += !reader.ended && !losses->cut;
    close_reader(&reader);
    return ok;
}

static bool holds_records(const char *name) {
    const char *suffix = strstr(name, RECORDS_SUFFIX);
    return suffix && strcmp(suffix, RECORDS_SUFFIX) == 0;
}

bool folder_holds_records(const char *folder) {
    DIR *listing = opendir(folder);
    bool found = false;
    for (const struct dirent *entry = NULL; listing && !found && (entry = readdir(listing));)
        found = holds_records(entry->d_name);
    if (listing)
        closedir(listing);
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
                       "CUPTI dropped %ld records, so the GPU looks less busy than it was",
                       (long)losses->dropped);
    if (losses->untimed > 0)
        recording_note(
            recording,
            "CUPTI gave no times for %d kernel%s or cop%s, so the GPU looks less busy than it was",
            losses->untimed, plural(losses->untimed), losses->untimed == 1 ? "y" : "ies");
    if (losses->cut)
        recording_note(recording, "only the first %d records were read", MOST_RECORDS);
    if (*losses->trouble.text)
        recording_note(recording, "a process could not be traced: %.300s", losses->trouble.text);
}

bool recording_collect(Recording *recording, const char *folder, bool quotes_source, Error *error) {
    DIR *listing = opendir(folder);
    if (!listing)
        return FAIL(error, "cannot read %s: %s", folder, strerror(errno));
    Losses losses = {0};
    int64_t gpus[MOST_GPUS] = {0};
    bool ok = true;
    for (struct dirent *entry = readdir(listing); ok && entry && !losses.cut;
         entry = readdir(listing))
        if (holds_records(entry->d_name))
            ok = read_process(recording, &losses, gpus, path_in(folder, entry->d_name),
                              quotes_source, error);
    closedir(listing);
    note_losses(recording, &losses);
    for (int i = 0; i < recording->calls.count; i++)
        recording->zero = MIN(recording->zero, recording->calls.at[i].start);
    return ok;
}
