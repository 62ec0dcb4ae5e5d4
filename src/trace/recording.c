#include "trace/recording.h"

#include "base/alloc.h"
#include "base/text.h"
#include "plan/action.h"

static Records *list_for(Recording *recording, RecordKind kind) {
    switch (kind) {
    case RECORD_CALL:
        return &recording->calls;
    case RECORD_STREAM:
    case RECORD_DEPENDENCY:
    case RECORD_CLONE:
    case RECORD_PAGE_FAULTS:
    case RECORD_CONNECTIONS:
    case RECORD_EAGER_LOADING:
        return &recording->facts;
    default:
        return &recording->work;
    }
}

void recording_add(Recording *recording, Record record) {
    Records *list = list_for(recording, record.kind);
    PUSH(list->at, list->count, record);
}

int recording_size(const Recording *recording) {
    return recording->calls.count + recording->work.count + recording->facts.count;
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
    recording->calls = recording->work = recording->facts = (Records){0};
}

void recording_free(Recording *recording) {
    recording_drop_records(recording);
    names_free(&recording->names);
}

int recording_busiest_device(const Recording *recording, int *others) {
    int counts[UINT8_MAX + 1] = {0};
    for (int i = 0; i < recording->work.count; i++)
        counts[recording->work.at[i].device] += record_is_timed_work(&recording->work.at[i]);
    int busiest = NONE;
    *others = 0;
    for (int device = 0; device < COUNT_OF(counts); device++) {
        *others += counts[device] > 0 && busiest != NONE;
        busiest = counts[device] > (busiest == NONE ? 0 : counts[busiest]) ? device : busiest;
    }
    return busiest;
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
