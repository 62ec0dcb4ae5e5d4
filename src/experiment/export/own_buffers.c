// The buffers of the user's work in an export. Each worker has a set of its own, but a pipeline's
// chunks share one.
#include "experiment/config/kinds.h"
#include "experiment/export/own.h"

typedef struct {
    Code *declare, *create, *refill;
} BufferCode;

// Such as "argument_2", "other_argument_2" or, for a struct's member, "argument_2_at_8".
static Label name_of(const char *stem, KernelId kernel, const Inputs *inputs, int value) {
    const Input *input = &inputs->values[value];
    return label("%s%s_%d%s", kernel == KERNEL_OTHER ? "other_" : "", stem, input->argument + 1,
                 inputs->at[input->argument].is_struct ? label("_at_%d", input->offset).text : "");
}

static Label set_of(const Subject *subject, const char *w) {
    return is_own_pipeline(subject->point) ? (Label){""} : label("[%s]", w);
}

static Description plus_offset(const Subject *subject, const Input *input, const char *w) {
    Description code = {""};
    Formula start = input->formula;
    start.of = OF_OFFSET;
    if (input_is_cut(input))
        SET_TEXT(code.text, " + %s", formula_code(subject, start, w).text);
    return code;
}

Description buffer_pointer(const Subject *subject, KernelId kernel, int value, const char *w) {
    Inputs inputs = inputs_of(subject->point, kernel);
    Description code;
    SET_TEXT(code.text, "%s%s.device%s", name_of("argument", kernel, &inputs, value).text,
             set_of(subject, w).text, plus_offset(subject, &inputs.values[value], w).text);
    return code;
}

static int copied_value(const Inputs *inputs, const Step *copy) {
    return inputs->at[copy->work.buffer - 1].first;
}

// The host's side of a copy.
static Label host_name(const Inputs *inputs, const Step *copy) {
    Label stem = label("%s%s", copy->work.host_memory == HOST_PAGEABLE ? "pageable_" : "",
                       copy->action == DO_H2D ? "input" : "output");
    return name_of(stem.text, (KernelId)copy->work.kernel, inputs, copied_value(inputs, copy));
}

void put_own_copy(Code *code, const Subject *subject, const Step *step, const char *w,
                  const char *stream) {
    KernelId kernel = (KernelId)step->work.kernel;
    Inputs inputs = inputs_of(subject->point, kernel);
    const Input *input = &inputs.values[copied_value(&inputs, step)];
    Description device = buffer_pointer(subject, kernel, copied_value(&inputs, step), w);
    Description host;
    SET_TEXT(host.text, "%s%s%s", host_name(&inputs, step).text, set_of(subject, w).text,
             plus_offset(subject, input, w).text);
    Description count = formula_code(subject, input->formula, w);
    if (!input_is_cut(input))
        SET_TEXT(count.text, "%ld", (long)input->count);
    bool up = step->action == DO_H2D;
    put(code, "CHECK(cudaMemcpyAsync(%s, %s,", up ? device.text : host.text,
        up ? host.text : device.text);
    put(code, "%22s%s * sizeof(%s), cudaMemcpy%s,", "", count.text, type_code(input->type),
        up ? "HostToDevice" : "DeviceToHost");
    put(code, "%22s%s));", "", stream);
}

// Random floats are from 0 to 1, and random integers are below the count.
static Description element_code(const Input *input) {
    Description code;
    if (input->fill == FILL_NUMBER)
        SET_TEXT(code.text, "[](size_t) { return %s; }",
                 number_code(input->type, input->number).text);
    else if (input->fill == FILL_INDEX)
        SET_TEXT(code.text, "[](size_t i) { return %si; }", input->type->digits ? "(double)" : "");
    else if (input->type->digits)
        SET_TEXT(code.text, "[](size_t i) { return (noise(i) >> 8) / 16777216.0f; }");
    else
        SET_TEXT(code.text, "[](size_t i) { return noise(i) %% %ld; }", (long)input->count);
    return code;
}

static bool is_first_such_copy(const Subject *subject, const Step *copy) {
    for (const Step *step = subject->steps.at; step < copy; step++)
        if (step->action == copy->action && step->work.buffer == copy->work.buffer &&
            step->work.kernel == copy->work.kernel &&
            step->work.host_memory == copy->work.host_memory)
            return false;
    return true;
}

static void add_buffer(const BufferCode *code, const Subject *subject, KernelId kernel,
                       const Inputs *inputs, int value) {
    const Input *input = &inputs->values[value];
    Label name = name_of("argument", kernel, inputs, value);
    Label all = set_of(subject, "WORKERS");
    Label set = set_of(subject, "w");
    put(code->declare, "static Buffer<%s> %s%s;", type_code(input->type), name.text, all.text);
    put(code->create, "%s%s.create(%ld, %s);", name.text, set.text, (long)input->count,
        element_code(input).text);
    put(code->refill, "%s%s.refill(join);", name.text, set.text);
    FOR_EACH_STEP(step, subject) {
        if (step->work.buffer == 0 || step->work.kernel != kernel ||
            copied_value(inputs, step) != value || !is_first_such_copy(subject, step))
            continue;
        Label host = host_name(inputs, step);
        put(code->declare, "static %s *%s%s; // on the host", type_code(input->type), host.text,
            all.text);
        put(code->create, "%s%s = %s%s.copy_on_host(/* pinned */ %s);", host.text, set.text,
            name.text, set.text, step->work.host_memory == HOST_PINNED ? "true" : "false");
    }
}

// The workers that use a piece of work: all of them, or just one.
static Label users_of(const Subject *subject, KernelId kernel) {
    int only = NONE;
    bool several = false;
    FOR_EACH_STEP(step, subject)
        if (step->work.kernel == kernel) {
            several |= step->target < 0 || (only != NONE && step->target != only);
            only = step->target;
        }
    if (is_own_pipeline(subject->point))
        return (Label){""};
    return several || only == NONE ? label("for (int w = 0; w < WORKERS; w++)")
                                   : label("for (int w : {%d})", only);
}

static bool has_a_buffer(const Inputs *inputs) {
    for (int i = 0; i < inputs->value_count; i++)
        if (inputs->values[i].count > 0)
            return true;
    return false;
}

void describe_own_buffers(Variables *variables, const Subject *subject) {
    BufferCode code = {set_code(variables, "own_buffers"), set_code(variables, "own_creation"),
                       set_code(variables, "own_refills")};
    bool has_noise = false;
    for (KernelId kernel = KERNEL_OWN; kernel < own_work_end(subject->point); kernel++) {
        Inputs inputs = inputs_of(subject->point, kernel);
        Label loop = has_a_buffer(&inputs) ? users_of(subject, kernel) : (Label){""};
        open_block(code.create, loop.text);
        open_block(code.refill, loop.text);
        for (int value = 0; value < inputs.value_count; value++) {
            has_noise |= inputs.values[value].fill == FILL_RANDOM;
            if (inputs.values[value].count > 0)
                add_buffer(&code, subject, kernel, &inputs, value);
        }
        close_block(code.create, loop.text);
        close_block(code.refill, loop.text);
    }
    set_flag(variables, "noise", has_noise);
}