#include "recording/recording_file.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/printable.h"
#include "plan/timeline.h"

// Earlier versions have fewer kinds of record, and are read alike.
#define FIRST_WORDS "streamlab recording "
enum { VERSION = 3, FIRST_WITH_EVERY_STACK = 3 };
#define LATEST_TIME (INT64_C(1) << 61) // so that no difference of two times overflows

// A record as numbers. Those that change most often come first, which keeps the mask in one byte.
enum {
    START,
    DURATION,
    CORRELATION,
    OWNER,
    NAME,
    ID,
    AMOUNT,
    SHARED,
    BLOCK,
    REGISTERS,
    PROCESS,
    DEVICE,
    VARIETY,
    NUMBER_COUNT
};

typedef struct {
    uint64_t of[NUMBER_COUNT];
} Numbers;

static Numbers numbers_of(const Record *record) {
    return (Numbers){{(uint64_t)record->start, (uint64_t)record->end - (uint64_t)record->start,
                      record->correlation, record->owner, record->name, record->id,
                      (uint64_t)record->amount, record->shared, record->block, record->registers,
                      record->process, record->device, record->variety}};
}

static Record record_of(uint64_t kind, const uint64_t *of) {
    return (Record){.start = (int64_t)of[START],
                    .end = (int64_t)(of[START] + of[DURATION]),
                    .amount = (int64_t)of[AMOUNT],
                    .correlation = (uint32_t)of[CORRELATION],
                    .owner = (uint32_t)of[OWNER],
                    .name = (uint32_t)of[NAME],
                    .id = (uint32_t)of[ID],
                    .shared = (uint32_t)of[SHARED],
                    .block = (uint16_t)of[BLOCK],
                    .registers = (uint16_t)of[REGISTERS],
                    .process = (uint16_t)of[PROCESS],
                    .kind = (uint8_t)kind,
                    .device = (uint8_t)of[DEVICE],
                    .variety = (uint8_t)of[VARIETY]};
}

// Seven bits a byte, the lowest first, with the top bit set in every byte but the last.
static void put_number(FILE *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        putc_unlocked((int)(number | 0x80), out);
    putc_unlocked((int)number, out);
}

static void put_text(FILE *out, const char *text) {
    put_number(out, strlen(text));
    fputs(text, out);
}

#define LEFT_OUT UINT32_MAX

// Gives each name's number in the file, or LEFT_OUT for one that is only a source line's text.
static uint32_t *number_names(const Recording *recording, Quoting quoting, uint32_t *count) {
    uint32_t all = (uint32_t)recording->names.count;
    uint32_t *numbers = NEW(uint32_t, all + 1); // the last is for a number that is no name's
    const Record *facts = recording->facts.at;
    for (int i = 0; i < recording->facts.count && quoting == WITHOUT_SOURCE; i++)
        if (facts[i].kind == RECORD_SITE)
            numbers[MIN(all, facts[i].text)] = LEFT_OUT;
    const Records lists[] = {recording->facts, recording->calls, recording->work,
                             recording->ranges};
    for (int i = 0; i < COUNT_OF(lists); i++)
        for (const Record *record = lists[i].at; record < lists[i].at + lists[i].count; record++) {
            if (record_is_named(record) || record->kind == RECORD_SITE)
                numbers[MIN(all, record->name)] = 0;
            if (record->kind == RECORD_SITE)
                numbers[MIN(all, record->owner)] = numbers[MIN(all, record->correlation - 1)] = 0;
        }
    *count = 0;
    for (uint32_t i = 0; i < all; i++)
        numbers[i] = numbers[i] == LEFT_OUT ? LEFT_OUT : (*count)++;
    numbers[all] = LEFT_OUT;
    return numbers;
}

typedef struct {
    FILE *out;
    const uint32_t *numbers; // by name
    uint32_t name_count;
    Numbers last_by_kind[RECORD_KINDS];
} Writer;

static uint32_t renumbered(const Writer *writer, uint32_t name) {
    return writer->numbers[MIN(writer->name_count, name)];
}

static void put_record(Writer *writer, Record record) {
    if (record_is_named(&record) || record.kind == RECORD_SITE)
        record.name = renumbered(writer, record.name);
    if (record.kind == RECORD_SITE) {
        record.owner = renumbered(writer, record.owner);
        record.text = renumbered(writer, record.text);
        record.correlation = renumbered(writer, record.correlation - 1) + 1;
    }
    Numbers numbers = numbers_of(&record);
    Numbers *last = &writer->last_by_kind[record.kind];
    uint64_t changed = 0;
    for (int at = 0; at < NUMBER_COUNT; at++)
        changed |= (uint64_t)(numbers.of[at] != last->of[at]) << at;
    put_number(writer->out, record.kind);
    put_number(writer->out, changed);
    for (int at = 0; at < NUMBER_COUNT; at++) {
        uint64_t difference = numbers.of[at] - last->of[at];
        if (difference) // with its sign in the lowest bit
            put_number(writer->out, difference << 1 ^ -(difference >> 63));
    }
    *last = numbers;
}

bool recording_save(const Recording *recording, Path path, Quoting quoting, Error *error) {
    Output output;
    if (!output_open(&output, path, error))
        return false;
    FILE *out = output.file;
    uint32_t kept = 0;
    uint32_t *numbers = number_names(recording, quoting, &kept);
    fprintf(out, FIRST_WORDS "%d\n", VERSION);
    put_number(out, (uint64_t)recording->zero);
    put_number(out, (uint64_t)recording->processes);
    put_text(out, recording->note.text);
    put_number(out, kept);
    for (int i = 0; i < recording->names.count; i++)
        if (numbers[i] != LEFT_OUT)
            put_text(out, recording->names.at[i]);
    put_number(out, (uint64_t)recording_size(recording));
    Writer writer = {out, numbers, .name_count = (uint32_t)recording->names.count};
    const Records lists[] = {recording->facts, recording->calls, recording->work, recording->ranges,
                             recording->samples};
    for (int list = 0; list < COUNT_OF(lists); list++)
        for (int i = 0; i < lists[list].count; i++)
            put_record(&writer, lists[list].at[i]);
    free(numbers);
    return output_close(&output, error);
}

// False at the end of the file, or for a number over `most`.
static bool get_number(FILE *in, uint64_t most, uint64_t *number) {
    *number = 0;
    for (int shift = 0, byte = 0; shift < 64 && (byte = getc_unlocked(in)) != EOF; shift += 7) {
        *number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return *number <= most;
    }
    return false;
}

static bool get_text(FILE *in, Error *text) {
    uint64_t length = 0;
    if (!get_number(in, sizeof text->text - 1, &length) ||
        fread(text->text, 1, length, in) != length)
        return false;
    text->text[length] = '\0';
    make_printable(text->text);
    return true;
}

static bool get_names(FILE *in, Names *names) {
    uint64_t count = 0;
    bool ok = get_number(in, MOST_RECORDS, &count);
    for (int i = 0; ok && i < (int)count; i++) {
        Error name;
        ok = get_text(in, &name) && span_name_add(names, name.text) == i;
    }
    return ok;
}

static bool makes_sense(const Record *record, const Recording *recording) {
    return record->start >= 0 && record->start < LATEST_TIME && record->end >= 0 &&
           record->end < LATEST_TIME && record->process < recording->processes &&
           (!record_is_named(record) || record->name < (uint32_t)recording->names.count);
}

static bool get_record(FILE *in, Numbers *last_by_kind, Recording *recording) {
    uint64_t kind = 0;
    uint64_t changed = 0;
    if (!get_number(in, RECORD_KINDS - 1, &kind) ||
        !get_number(in, (1 << NUMBER_COUNT) - 1, &changed))
        return false;
    for (int at = 0; changed >> at; at++) {
        uint64_t difference = 0;
        if ((changed >> at & 1) && !get_number(in, UINT64_MAX, &difference))
            return false;
        last_by_kind[kind].of[at] += difference >> 1 ^ -(difference & 1);
    }
    Record record = record_of(kind, last_by_kind[kind].of);
    recording_add(recording, record);
    return makes_sense(&record, recording);
}

static bool get_recording(FILE *in, Recording *recording) {
    uint64_t zero = 0;
    uint64_t processes = 0;
    uint64_t count = 0;
    bool ok = get_number(in, LATEST_TIME, &zero) && get_number(in, UINT16_MAX + 1, &processes) &&
              get_text(in, &recording->note) && get_names(in, &recording->names) &&
              get_number(in, MOST_RECORDS, &count);
    recording->zero = (int64_t)zero;
    recording->processes = (int)processes;
    Numbers last_by_kind[RECORD_KINDS] = {0};
    for (; ok && count > 0; count--)
        ok = get_record(in, last_by_kind, recording);
    return ok;
}

// 0 for a file that is no recording, or is from a later release.
static int get_version(FILE *in) {
    char line[sizeof FIRST_WORDS "1\n"];
    bool has_line = fgets(line, sizeof line, in) != NULL;
    for (int version = 1; has_line && version <= VERSION; version++)
        if (strcmp(line, label(FIRST_WORDS "%d\n", version).text) == 0)
            return version;
    return 0;
}

bool recording_load(Recording *recording, Path path, Error *error) {
    *recording = (Recording){0};
    if (!is_no_pipe(path.text, error))
        return false;
    FILE *in = fopen(path.text, "rb");
    if (!in)
        return FAIL(error, "cannot read %s: %s", path.text, strerror(errno));
    int version = get_version(in);
    bool ok =
        version > 0 || FAIL(error, "%s is not a recording that this streamlab can read", path.text);
    ok = ok && (get_recording(in, recording) || FAIL(error, "%s is %s at byte %ld", path.text,
                                                     feof(in) ? "cut off" : "damaged", ftell(in)));
    if (ok && version < FIRST_WITH_EVERY_STACK && recording->processes > 0)
        recording_add(recording, (Record){.kind = RECORD_FEW_STACKS});
    fclose(in);
    return ok;
}
