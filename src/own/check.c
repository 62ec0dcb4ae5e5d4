#include "own/check.h"

#include "config/kinds.h"
#include "config/steps.h"
#include "own/program.h"
#include "own/signature.h"

static bool is_launched_cooperatively(const Point *point, KernelId kernel) {
    Steps steps = point_steps(point);
    for (const Step *step = steps.at; step < steps.at + steps.count; step++)
        if (step->action == DO_KERNEL && step->work.kernel == kernel && !step->work.cooperative)
            return false;
    return true;
}

static bool kernel_is_sound(const Point *point, KernelId kernel, const char *capability,
                            bool *warned, Error *error) {
    int number = NONE;
    if (!program_get(point, kernel, capability, &number, error))
        return false;
    const Entry *entry = &program_at(number)->entry;
    Inputs inputs = inputs_of(point_kernel(point, kernel));
    if (!signature_takes(entry->parameters, entry->name, &inputs, error))
        return FAIL_IN(error, "%.400s", entry->name);
    if (entry->syncs_grid && !*warned && !is_launched_cooperatively(point, kernel)) {
        tell("warning: %.200s synchronises its whole grid, which fails without %s = 1", entry->name,
             keys[kernel == KERNEL_OWN ? KEY_COOPERATIVE : KEY_OTHER_COOPERATIVE].name);
        *warned = true;
    }
    return true;
}

static bool experiment_is_sound(const Experiment *experiment, const char *capability,
                                Error *error) {
    bool warned[] = {false, false};
    bool ok = true;
    for (int i = 0; ok && kinds[experiment->kind].own_kernel && i < experiment->point_count; i++) {
        Point point = experiment_point(experiment, i);
        ok = kernel_is_sound(&point, KERNEL_OWN, capability, &warned[0], error) &&
             (point.kind != KIND_SIDE_BY_SIDE ||
              kernel_is_sound(&point, KERNEL_OTHER, capability, &warned[1], error));
    }
    return ok;
}

bool programs_are_sound(const Config *config, const char *capability, Error *error) {
    for (int i = 0; i < config->experiment_count; i++)
        if (!experiment_is_sound(&config->experiments[i], capability, error)) {
            experiment_locate(config, &config->experiments[i], error);
            return false;
        }
    return true;
}
