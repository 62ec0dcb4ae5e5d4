// Builds every kernel that a config names, and holds it against its arguments. This needs no GPU.
#include "experiment/own/compiler.h"

#include "experiment/config/kinds.h"
#include "experiment/config/shape.h"
#include "experiment/config/steps.h"
#include "experiment/own/program.h"

enum { MOST_BLOCK_THREADS = 1024 }; // on every GPU

static bool is_launched_cooperatively(const Point *point, KernelId kernel) {
    Steps steps = point_steps(point);
    for (const Step *step = steps.at; step < steps.at + steps.count; step++)
        if (step_launches(step, kernel) && !step->work.cooperative)
            return false;
    return true;
}

// People write a shape with commas, as dim3 takes it.
static bool warn_of_list(const Experiment *experiment, KeyId id, const Entry *entry,
                         const char *index) {
    const Values *values = experiment->values[id];
    if (!values || values->count != 2 || value_has_sides(values->numbers[0]) ||
        value_has_sides(values->numbers[1]))
        return false;
    int64_t x = values->numbers[0];
    int64_t y = values->numbers[1];
    bool is_block = id == KEY_BLOCK || id == KEY_OTHER_BLOCK;
    if (x > PER_SM || y > PER_SM || (is_block && x * y > MOST_BLOCK_THREADS))
        return false;
    tell("warning: %.200s reads %s.y, but %s = %ld, %ld is a list of two; for two dimensions write "
         "%ldx%ld",
         entry->name, index, keys[id].name, (long)x, (long)y, (long)x, (long)y);
    return true;
}

static bool warn_of_launch(const Experiment *experiment, const Point *point, KernelId kernel,
                           const Entry *entry) {
    bool is_first = kernel == KERNEL_OWN;
    bool warned = entry->syncs_grid && !is_launched_cooperatively(point, kernel);
    if (warned)
        tell("warning: %.200s synchronises its whole grid, which fails without %s = 1", entry->name,
             keys[is_first ? KEY_COOPERATIVE : KEY_OTHER_COOPERATIVE].name);
    if (entry->reads_block_y)
        warned |= warn_of_list(experiment, is_first ? KEY_GRID : KEY_OTHER_GRID, entry, "blockIdx");
    if (entry->reads_thread_y)
        warned |=
            warn_of_list(experiment, is_first ? KEY_BLOCK : KEY_OTHER_BLOCK, entry, "threadIdx");
    return warned;
}

// NULL if it cannot be built, or does not take its arguments.
static const Program *sound_program(const Point *point, KernelId kernel, const char *capability,
                                    Error *error) {
    int number = NONE;
    if (!program_get(point, kernel, capability, &number, error))
        return NULL;
    const Program *program = program_at(number);
    Inputs inputs = inputs_of(point, kernel);
    if (signature_takes(program->entry.parameters, program->entry.name, &inputs, error))
        return program;
    error_prefix(error, "%s%.400s%s", kernel == KERNEL_OTHER ? "other_arguments: " : "",
                 program->entry.name, program->is_host_code ? ", after its stream" : "");
    return NULL;
}

bool point_is_sound(const Point *point, const char *capability, Error *error) {
    for (KernelId kernel = KERNEL_OWN; kernel < own_work_end(point); kernel++)
        if (!sound_program(point, kernel, capability, error))
            return false;
    return true;
}

static bool kernel_is_sound(const Experiment *experiment, KernelId kernel, const char *capability,
                            Error *error) {
    bool warned = false;
    for (int i = 0; i < experiment->point_count; i++) {
        Point point = experiment_point(experiment, i);
        const Program *program = sound_program(&point, kernel, capability, error);
        if (!program)
            return false;
        warned = warned || warn_of_launch(experiment, &point, kernel, &program->entry);
    }
    return true;
}

bool programs_are_sound(const Config *config, const char *capability, Error *error) {
    for (int i = 0; i < config->experiment_count; i++) {
        const Experiment *experiment = &config->experiments[i];
        Point first = experiment_point(experiment, 0);
        for (KernelId kernel = KERNEL_OWN; kernel < own_work_end(&first); kernel++)
            if (!kernel_is_sound(experiment, kernel, capability, error)) {
                experiment_locate(config, experiment, error);
                return false;
            }
    }
    return true;
}

bool has_no_host_code(const Config *config, Error *error) {
    for (int i = 0; i < config->experiment_count; i++) {
        Point first = experiment_point(&config->experiments[i], 0);
        for (KernelId kernel = KERNEL_OWN; kernel < own_work_end(&first); kernel++)
            if (program_is_host_code(&first, kernel)) {
                error_set(error,
                          "%.200s in %.300s is host code, which could do anything that you can. If "
                          "you trust it, add --host-code, or HOST_CODE=1 with make",
                          point_kernel(&first, kernel)->function, point_file(&first, kernel));
                experiment_locate(config, &config->experiments[i], error);
                return false;
            }
    }
    return true;
}
