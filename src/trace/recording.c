#include "trace/recording.h"

#include <ctype.h>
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

// "cudaMemcpyAsync_ptsz_v7000" is cudaMemcpyAsync.
static char *without_call_suffix(char *name) {
    char *version = strstr(name, "_v");
    if (version && isdigit((unsigned char)version[2]))
        *version = '\0';
    char *per_thread = strstr(name, "_pt");
    if (per_thread)
        *per_thread = '\0';
    return name;
}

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
static bool take_record(Reader *reader, Recording *recording, Record record) {
    if (record.kind == RECORD_NAME)
        return read_name(reader, record.amount);
    bool is_named =
        record.kind == RECORD_CALL || record.kind == RECORD_KERNEL || record.kind == RECORD_TROUBLE;
    if (record.kind > RECORD_END || (is_named && record.name >= (uint32_t)reader->name_count))
        return false;
    if (record.kind == RECORD_TROUBLE)
        error_set(&recording->trouble, "%s", reader->names[record.name].symbol);
    record.name =
        is_named ? number_of(&reader->names[record.name], record.kind == RECORD_CALL, recording)
                 : 0;
    recording->untimed += record_is_work(&record) && !record_is_timed_work(&record);
    record.process = (uint16_t)recording->processes;
    Records *list = record.kind == RECORD_CALL     ? &recording->calls
                    : record.kind == RECORD_STREAM ? &recording->streams
                                                   : &recording->work;
    if (record.kind <= RECORD_STREAM)
        PUSH(list->at, list->count, record);
    recording->dropped += record.kind == RECORD_DROPPED ? record.amount : 0;
    reader->ended |= record.kind == RECORD_END;
    recording->cut = recording->calls.count + recording->work.count >= MOST_RECORDS ||
                     recording->processes == UINT16_MAX;
    return true;
}

static bool read_process(Recording *recording, Path path, Error *error) {
    Reader reader = {.file = fopen(path.text, "rb")};
    if (!reader.file)
        return FAIL(error, "cannot read %s: %s", path.text, strerror(errno));
    Record record;
    while (!recording->cut && fread(&record, sizeof record, 1, reader.file) == 1 &&
           take_record(&reader, recording, record)) {
    }
    bool ok = !ferror(reader.file) || FAIL(error, "cannot read %s: %s", path.text, strerror(errno));
    recording->processes++;
    recording->unfinished += !reader.ended && !recording->cut;
    fclose(reader.file);
    for (int i = 0; i < reader.name_count; i++)
        free(reader.names[i].symbol);
    free(reader.names);
    return ok;
}

Recording empty_recording(void) {
    return (Recording){
        .calls.at = NEW(Record, 0), .work.at = NEW(Record, 0), .streams.at = NEW(Record, 0)};
}

bool recording_read(Recording *recording, const char *folder, Error *error) {
    *recording = empty_recording();
    DIR *listing = opendir(folder);
    if (!listing)
        return FAIL(error, "cannot read %s: %s", folder, strerror(errno));
    bool ok = true;
    for (struct dirent *entry = readdir(listing); ok && entry && !recording->cut;
         entry = readdir(listing))
        if (strstr(entry->d_name, RECORDS_SUFFIX))
            ok = read_process(recording, path_in(folder, entry->d_name), error);
    closedir(listing);
    return ok;
}

void recording_free(Recording *recording) {
    free(recording->calls.at);
    free(recording->work.at);
    free(recording->streams.at);
    names_free(&recording->names);
    *recording = (Recording){0};
}

int recording_busiest_device(const Recording *recording, int *others) {
    int counts[UINT8_MAX + 1] = {0};
    for (const Record *work = recording->work.at; work < recording->work.at + recording->work.count;
         work++)
        counts[work->device] += record_is_timed_work(work);
    int busiest = NONE;
    *others = 0;
    for (int device = 0; device < COUNT_OF(counts); device++) {
        *others += counts[device] > 0 && busiest != NONE;
        busiest = counts[device] > (busiest == NONE ? 0 : counts[busiest]) ? device : busiest;
    }
    return busiest;
}
