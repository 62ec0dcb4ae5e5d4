#include "trace/collect.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/file.h"
#include "base/text.h"
#include "timeline/timeline.h"

// A name in a process's file. A kernel can be named like a call, so each use has its own number.
typedef struct {
    char *symbol;
    int as_call, as_kernel; // in the recording's names, or NONE before the first such use
} Name;

// One process's file.
typedef struct {
    FILE *file;
    Name *names;
    int name_count;
    bool ended;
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
    PUSH(reader->names, reader->name_count, ((Name){new_text("%s", symbol), NONE, NONE}));
    return true;
}

// False when the file makes no sense from here on.
static bool take_record(Reader *reader, Recording *recording, Losses *losses, Record record) {
    if (record.kind == RECORD_NAME)
        return read_name(reader, record.amount);
    bool is_named = record_is_named(&record);
    if (record.kind >= RECORD_KINDS || ((is_named || record.kind == RECORD_TROUBLE) &&
                                        record.name >= (uint32_t)reader->name_count))
        return false;
    if (record.kind == RECORD_TROUBLE) {
        error_set(&losses->trouble, "%s", reader->names[record.name].symbol);
    } else if (record.kind == RECORD_DROPPED) {
        losses->dropped += record.amount;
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

static bool read_process(Recording *recording, Losses *losses, Path path, Error *error) {
    Reader reader = {.file = fopen(path.text, "rb")};
    if (!reader.file)
        return FAIL(error, "cannot read %s: %s", path.text, strerror(errno));
    Record record;
    while (!losses->cut && fread(&record, sizeof record, 1, reader.file) == 1 &&
           take_record(&reader, recording, losses, record)) {
    }
    bool ok = !ferror(reader.file) || FAIL(error, "cannot read %s: %s", path.text, strerror(errno));
    recording->processes++;
    losses->unfinished += !reader.ended && !losses->cut;
    fclose(reader.file);
    for (int i = 0; i < reader.name_count; i++)
        free(reader.names[i].symbol);
    free(reader.names);
    return ok;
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

bool recording_collect(Recording *recording, const char *folder, Error *error) {
    DIR *listing = opendir(folder);
    if (!listing)
        return FAIL(error, "cannot read %s: %s", folder, strerror(errno));
    Losses losses = {0};
    bool ok = true;
    for (struct dirent *entry = readdir(listing); ok && entry && !losses.cut;
         entry = readdir(listing))
        if (strstr(entry->d_name, RECORDS_SUFFIX))
            ok = read_process(recording, &losses, path_in(folder, entry->d_name), error);
    closedir(listing);
    note_losses(recording, &losses);
    return ok;
}
