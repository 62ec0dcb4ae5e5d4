// A timeline as CSV, a row a span.
#include "base/alloc.h"
#include "plan/timeline.h"

static const char *const place_names[] = {"host", "device", NULL};

static const Field span_fields[] = {
    {"place", FIELD_WORD, MEMBER(Span, place), .words = place_names},
    {"action", FIELD_WORD, MEMBER(Span, action), NAMES_IN(actions)},
    {"start_us", FIELD_REAL, MEMBER(Span, start)},
    {"end_us", FIELD_REAL, MEMBER(Span, end)},
    {"inferred", FIELD_INT, MEMBER(Span, inferred)},
    {"thread", FIELD_INT, MEMBER(Span, thread)},
    {"stream", FIELD_INT, MEMBER(Span, stream)},
    {"stream_kind", FIELD_WORD, MEMBER(Span, stream_kind), .words = stream_kind_names},
    {"worker", FIELD_INT, MEMBER(Span, worker)},
    {"call", FIELD_INT, MEMBER(Span, call)},
    {"after", FIELD_INT, MEMBER(Span, after)},
    {"awaits", FIELD_INT, MEMBER(Span, awaits)},
    {"kernel", FIELD_WORD, MEMBER(Span, kernel), .words = kernel_names},
    {"grid", FIELD_INT, MEMBER(Span, grid)},
    {"block", FIELD_INT, MEMBER(Span, footprint.block)},
    {"shared", FIELD_INT, MEMBER(Span, footprint.shared)},
    {"registers", FIELD_INT, MEMBER(Span, footprint.registers)},
    {"blocks_per_sm", FIELD_INT, MEMBER(Span, blocks_per_sm)},
    {"first_use", FIELD_INT, MEMBER(Span, first_use)},
    {"bytes", FIELD_LONG, MEMBER(Span, bytes)},
    {"host_memory", FIELD_WORD, MEMBER(Span, host_memory), .words = host_memory_names},
    {"alone_us", FIELD_REAL, MEMBER(Span, alone)},
    {"block_us", FIELD_REAL, MEMBER(Span, block_time)},
    {"block_alone_us", FIELD_REAL, MEMBER(Span, block_alone)},
    {"lead_us", FIELD_REAL, MEMBER(Span, lead), .optional = true},
    {"sms", FIELD_INT, MEMBER(Span, sms), .optional = true},
    {"ideal_us", FIELD_REAL, MEMBER(Span, ideal), .optional = true},
    {0},
};

bool timeline_write(const Timeline *timeline, const char *predicted_for, Path path, Error *error) {
    Output output;
    if (!output_open(&output, path, error))
        return false;
    fputs("span,", output.file);
    fields_write_names(output.file, span_fields);
    fputs(predicted_for ? ",name,predicted_for" : ",name", output.file);
    for (int i = 0; i < timeline->count; i++) {
        fprintf(output.file, "\n%d,", i);
        fields_write_cells(output.file, span_fields, &timeline->spans[i]);
        int name = timeline->spans[i].name;
        fputc(',', output.file);
        csv_write_text(output.file, name == NONE ? "" : timeline->names.at[name]);
        if (predicted_for) {
            fputc(',', output.file);
            csv_write_text(output.file, predicted_for);
        }
    }
    fputc('\n', output.file);
    return output_close(&output, error);
}

// Device work links only to the spans before it.
static bool is_sound(const Timeline *timeline, int index) {
    const Span *span = &timeline->spans[index];
    bool named = (int)span->place != NONE && (int)span->action != NONE;
    bool numbered =
        span->stream <= MOST_STREAMS && span->worker < MOST_STREAMS && span->thread < MOST_THREADS;
    if (!named || !numbered || !(span->end >= span->start))
        return false;
    if (span->place == ON_HOST)
        return span->thread != NONE && (index == 0 || span[-1].place == ON_HOST);
    return span->call != NONE && span->call < index &&
           timeline->spans[span->call].place == ON_HOST && span->after < index &&
           span->awaits < index && (span->action != DO_KERNEL || (int)span->kernel != NONE);
}

typedef struct {
    Timeline *timeline;
    int *numbers; // from the column `span`
    int count;
} Loading;

static bool read_span(const Csv *csv, void *context, Error *error) {
    Loading *loading = context;
    Timeline *timeline = loading->timeline;
    Span span;
    int number = 0;
    if (!fields_read_cells(csv, span_fields, &span, error) ||
        !csv_row_number(csv, "span", timeline->count, &number, error))
        return false;
    const char *name = csv_cell(csv, "name");
    span.name = name && *name ? span_name_add(&timeline->names, name) : NONE;
    PUSH(timeline->spans, timeline->count, span);
    PUSH(loading->numbers, loading->count, number);
    return true;
}

static bool is_whole(const Timeline *timeline, const char *path, Error *error) {
    bool is_cut = timeline->count == 0;
    for (int i = 0; i < timeline->count; i++) {
        if (!is_sound(timeline, i))
            return FAIL(error, "%s: the times, numbers or links of span %d make no sense", path, i);
        is_cut |= timeline->spans[i].awaits >= timeline->count;
    }
    return !is_cut || FAIL(error, "%s is cut off", path);
}

bool timeline_read(Timeline *timeline, Path path, Error *error) {
    *timeline = (Timeline){0};
    Loading loading = {.timeline = timeline};
    bool ok = csv_read(path, read_span, &loading, error);
    csv_restore_order(timeline->spans, sizeof *timeline->spans, loading.numbers, loading.count);
    free(loading.numbers);
    ok = ok && is_whole(timeline, path.text, error);
    if (!ok)
        timeline_free(timeline);
    return ok;
}
