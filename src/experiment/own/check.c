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
        if (step->action == DO_KERNEL && step->work.kernel == kernel && !step->work.cooperative)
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

static bool kernel_is_sound(const Experiment *experiment, KernelId kernel, const char *capability,
                            Error *error) {
    bool warned = false;
    for (int i = 0, number = NONE; i < experiment->point_count; i++) {
        Point point = experiment_point(experiment, i);
        if (!program_get(&point, kernel, capability, &number, error))
            return false;
        const Entry *entry = &program_at(number)->entry;
        Inputs inputs = inputs_of(point_kernel(&point, kernel));
        if (!signature_takes(entry->parameters, entry->name, &inputs, error))
            return FAIL_IN(error, "%s%.400s", kernel == KERNEL_OTHER ? "other_arguments: " : "",
                           entry->name);
        warned = warned || warn_of_launch(experiment, &point, kernel, entry);
    }
    return true;
}

static bool experiment_is_sound(const Experiment *experiment, const char *capability,
                                Error *error) {
    return !kinds[experiment->kind].own_kernel ||
           (kernel_is_sound(experiment, KERNEL_OWN, capability, error) &&
            (experiment->kind != KIND_SIDE_BY_SIDE ||
             kernel_is_sound(experiment, KERNEL_OTHER, capability, error)));
}

bool programs_are_sound(const Config *config, const char *capability, Error *error) {
    for (int i = 0; i < config->experiment_count; i++)
        if (!experiment_is_sound(&config->experiments[i], capability, error)) {
            experiment_locate(config, &config->experiments[i], error);
            return false;
        }
    return true;
}
