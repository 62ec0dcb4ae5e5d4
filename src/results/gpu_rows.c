#include "results/gpu_rows.h"

#include <string.h>

static const char *const window_names[] = {"steady", "profiled", "range", "times", "whole", NULL};

#define FIGURE(name, type, member) \
    { name, type, MEMBER(GpuSummary, member), .optional = true }

const Field gpu_fields[] = {
    FIGURE("start_up_us", FIELD_REAL, start_up),
    FIGURE("start_up_loading_us", FIELD_REAL, start_up_loading),
    FIGURE("busy_us", FIELD_REAL, busy),
    FIGURE("kernels", FIELD_INT, kernels),
    FIGURE("tracing_us", FIELD_REAL, tracing),
    FIGURE("focus_us", FIELD_REAL, focus),
    FIGURE("replay_error_percent", FIELD_REAL, replay_error),
    FIGURE("untraced_us", FIELD_REAL, untraced),
    FIGURE("all_fixes_save_us", FIELD_REAL, all_fixes),
    FIGURE("page_faults_us", FIELD_REAL, page_faults),
    FIGURE("gpu", FIELD_INT, gpu),
    {"window", FIELD_WORD, MEMBER(GpuSummary, window), window_names, .optional = true},
    FIGURE("pass_us", FIELD_REAL, pass),
    FIGURE("pass_count", FIELD_INT, pass_count),
    FIGURE("kept_delay_percent", FIELD_REAL, kept_delay),
    FIGURE("compute_us", FIELD_REAL, compute),
    FIGURE("exposed_communication_us", FIELD_REAL, exposed_communication),
    FIGURE("exposed_copies_us", FIELD_REAL, exposed_copies),
    FIGURE("exposed_waits_us", FIELD_REAL, exposed_waits),
    FIGURE("gpu_idle_us", FIELD_REAL, idle),
    FIGURE("communication_us", FIELD_REAL, communication),
    FIGURE("communication_overlap_percent", FIELD_REAL, communication_overlap),
    FIGURE("all_variables_proved_us", FIELD_REAL, variables_proved),
    FIGURE("pass_deviation_us", FIELD_REAL, pass_deviation),
    FIGURE("passes_named", FIELD_INT, passes_named),
    FIGURE("sms_used_percent", FIELD_REAL, sms_used),
    FIGURE("sure_fixes_save_us", FIELD_REAL, sure_fixes),
    FIGURE("floor_us", FIELD_REAL, floor),
    FIGURE("lost_launches_percent", FIELD_REAL, lost_work.launches),
    FIGURE("unexplained_waits_percent", FIELD_REAL, lost_work.waiting),
    FIGURE("share_of_run_percent", FIELD_REAL, share_of_run),
    {0},
};

// Those that an experiment has too.
static const Field common_fields[] = {
    {"wall_us", FIELD_REAL, MEMBER(GpuSummary, wall)},
    {"peak", FIELD_INT, MEMBER(GpuSummary, peak)},
    {"limit", FIELD_WORD, MEMBER(GpuSummary, limit), .words = limit_names},
    {"detail", FIELD_WORD, MEMBER(GpuSummary, detail), .words = detail_names},
    {0},
};

void gpu_rows_print(FILE *out, const Explanation *explanation, const Meta *meta, int only) {
    fputs("point,experiment,kind,source,device,status,", out);
    fields_write_names(out, common_fields);
    fputc(',', out);
    fields_write_names(out, gpu_fields);
    fputs(",note\n", out);
    for (int i = 0; i < explanation->gpu_count; i++) {
        if (only != NONE && only != i)
            continue;
        fprintf(out, "%d,", i + 1);
        csv_write_text(out, meta->program);
        fputs(",trace,traced,", out);
        csv_write_text(out, meta->device.name);
        fputs(",ok,", out);
        fields_write_cells(out, common_fields, &explanation->gpus[i]);
        fputc(',', out);
        fields_write_cells(out, gpu_fields, &explanation->gpus[i]);
        fputc(',', out);
        csv_write_text(out, explanation->note.text);
        fputc('\n', out);
    }
}

typedef struct {
    Explanation *explanation;
    Meta *meta;
    int numbers[MOST_GPUS];
} GpuReading;

static bool read_row(const Csv *csv, void *context, Error *error) {
    static const Field program[] = {{"experiment", FIELD_TEXT, MEMBER(Meta, program)}, {0}};
    static const Field note[] = {{"note", FIELD_TEXT, MEMBER(Error, text)}, {0}};
    GpuReading *reading = context;
    Explanation *explanation = reading->explanation;
    const char *kind = csv_cell(csv, "kind");
    if (!kind || strcmp(kind, "trace") != 0)
        return FAIL(error, "the kind does not go with the source in meta.json");
    if (explanation->gpu_count == MOST_GPUS)
        return FAIL(error, "over the limit of %d GPUs", MOST_GPUS);
    int row = explanation->gpu_count++;
    GpuSummary *gpu = &explanation->gpus[row];
    return csv_row_number(csv, "point", row, &reading->numbers[row], error) &&
           fields_read_cells(csv, program, reading->meta, error) &&
           fields_read_cells(csv, note, &explanation->note, error) &&
           fields_read_cells(csv, common_fields, gpu, error) &&
           fields_read_cells(csv, gpu_fields, gpu, error) &&
           (gpu->wall > 0 || FAIL(error, "wall_us is empty"));
}

bool gpu_rows_read(Path path, Explanation *explanation, Meta *meta, Error *error) {
    GpuReading reading = {.explanation = explanation, .meta = meta};
    bool ok = csv_read(path, read_row, &reading, error);
    csv_restore_order(explanation->gpus, sizeof *explanation->gpus, reading.numbers,
                      explanation->gpu_count);
    return ok &&
           (explanation->gpu_count > 0 ||
            FAIL(error, "%.800s has no row; streamlab explain makes the results again", path.text));
}

json_t *gpu_to_json(const GpuSummary *gpu) {
    json_t *object = json_object();
    fields_add_to_json(object, gpu_fields, gpu);
    fields_add_to_json(object, common_fields, gpu);
    return object;
}

bool gpus_from_json(const json_t *list, Explanation *explanation, Error *error) {
    if (json_array_size(list) == 0 || json_array_size(list) > MOST_GPUS)
        return FAIL(error, "gpus: expected a list of 1 to %d", MOST_GPUS);
    explanation->gpu_count = (int)json_array_size(list);
    for (int i = 0; i < explanation->gpu_count; i++) {
        GpuSummary *gpu = &explanation->gpus[i];
        if (!fields_from_json(json_array_get(list, (size_t)i), common_fields, gpu, error) ||
            !fields_from_json(json_array_get(list, (size_t)i), gpu_fields, gpu, error))
            return FAIL_IN(error, "gpus");
        if (!(gpu->wall > 0) || gpu->gpu < 0)
            return FAIL(error, "gpus: wall_us or gpu is empty");
    }
    return true;
}
