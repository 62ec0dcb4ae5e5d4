// streamlab check
#include <string.h>

#include "cli/commands.h"
#include "cli/run/run.h"
#include "experiment/config/build.h"
#include "experiment/config/kinds.h"
#include "experiment/own/compiler.h"
#include "experiment/own/program.h"
#include "model/profile.h"
#include "plan/fit.h"

static void print_plan(const Point *point, int number, KeySet swept) {
    printf("\npoint %d: [%s] %s\n", number, point->experiment, point_describe(point, swept).text);
    Plan plan = plan_build(point);
    plan_print(stdout, &plan);
    plan_free(&plan);
}

static bool launch_can_work(const Point *point, const Work *work, const Device *device,
                            Error *error) {
    if (!kernel_fits(work, device, error))
        return FAIL_IN(error, "on %.100s", device->name);
    int number = NONE;
    return !kernel_is_own(work->kernel) ||
           (program_get(point, (KernelId)work->kernel, ASSUMED_CAPABILITY, &number, error) &&
            bounds_allow(&program_at(number)->entry.bounds, work, error));
}

static bool launches_can_work(const Point *point, const Device *device, Error *error) {
    Steps steps = point_steps(point);
    for (const Step *step = steps.at; step < steps.at + steps.count; step++)
        if (step->action == DO_KERNEL && !launch_can_work(point, &step->work, device, error))
            return false;
    return true;
}

static void print_heading(const Experiment *experiment) {
    KeySet swept = experiment_swept_keys(experiment);
    printf("[%s] %d point%s", experiment->name, experiment->point_count,
           plural(experiment->point_count));
    const char *separator = ": ";
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if (swept & KEY_BIT(id)) {
            printf("%s%d %s", separator, experiment->values[id]->count, keys[id].name);
            separator = " x ";
        }
    putchar('\n');
}

// `first` is its first point's number. Returns how many points will be skipped.
static int print_points(const Experiment *experiment, int first, const Device *device,
                        bool with_plans) {
    KeySet swept = experiment_swept_keys(experiment);
    Error last = {""};
    int skipped = 0;
    for (int index = 0; index < experiment->point_count; index++) {
        Point point = experiment_point(experiment, index);
        Error reason;
        bool possible = plan_is_possible(&point, &reason);
        if (possible && with_plans && kinds[point.kind].planned)
            print_plan(&point, first + index, swept);
        if (possible && launches_can_work(&point, device, &reason))
            continue;
        if (strcmp(reason.text, last.text) != 0)
            printf("  will skip %s%s: %s\n", point_describe(&point, swept).text,
                   swept ? " and its like" : "it", reason.text);
        last = reason;
        skipped++;
    }
    return skipped;
}

static void print_config(const Config *config, const Device *device, bool with_plans) {
    int skipped = 0;
    for (int i = 0, first = 1; i < config->experiment_count; i++) {
        print_heading(&config->experiments[i]);
        skipped += print_points(&config->experiments[i], first, device, with_plans);
        first += config->experiments[i].point_count;
    }
    if (config->experiment_count > 1 || skipped > 0)
        printf("%d point%s in all%s\n", config->point_count, plural(config->point_count),
               skipped ? label(", of which %d will be skipped", skipped).text : "");
    Label time = long_sweep_time(config, SOURCE_MEASURED);
    if (*time.text)
        printf("Measuring takes %s.\n", time.text);
}

static bool partitions_fit(const Config *config, const Device *device, Error *error) {
    for (const Experiment *experiment = config->experiments;
         experiment < config->experiments + config->experiment_count; experiment++) {
        const Values *values = experiment->values[KEY_SMS];
        for (int i = 0; values && i < values->count; i++)
            if (values->numbers[i] &&
                !partition_fits(device, control_amount(values->numbers[i]), error)) {
                APPEND(error->text, "; --profile checks for another GPU");
                error_prefix(error, "sms=%s", key_text(KEY_SMS, values->numbers[i]).text);
                experiment_locate(config, experiment, error);
                return false;
            }
    }
    return true;
}

ExitStatus command_check(const Arguments *arguments) {
    Error error;
    Config config = {0};
    Profile profile; // with no GPU to ask, it gives the device's limits
    bool sound = (arguments->word_count > 0 || FAIL(&error, "check needs a config, or keys")) &&
                 arguments_load_config(arguments, &config, &error) &&
                 config_is_runnable(&config, &error) &&
                 profile_load(arguments_profile(arguments), &profile, &error) &&
                 partitions_fit(&config, &profile.device, &error) &&
                 programs_are_sound(&config, ASSUMED_CAPABILITY, &error);
    if (sound)
        print_config(&config, &profile.device, arguments->flags & FLAG_PLAN);
    config_free(&config);
    return sound ? EXIT_DONE : give_up(&error, EXIT_BAD_INPUT);
}
