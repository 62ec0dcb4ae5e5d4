// streamlab export
#include "cli/commands.h"
#include "experiment/config/build.h"
#include "experiment/config/kinds.h"
#include "experiment/export/command.h"
#include "experiment/export/program.h"
#include "experiment/own/compiler.h"
#include "model/profile.h"
#include "plan/fit.h"

enum { MOST_LISTED = 12 };

// Points are numbered from 1 through all the experiments, as a run numbers them.
static const Experiment *experiment_with(const Config *config, int number, int *index) {
    const Experiment *experiment = config->experiments;
    for (*index = number - 1; *index >= experiment->point_count; experiment++)
        *index -= experiment->point_count;
    return experiment;
}

static void list_points(const Config *config) {
    for (int number = 1; number <= config->point_count && number <= MOST_LISTED; number++) {
        int index = 0;
        const Experiment *experiment = experiment_with(config, number, &index);
        Point point = experiment_point(experiment, index);
        Description swept = point_describe(&point, experiment_swept_keys(experiment));
        fprintf(stderr, "  %2d  [%s]%s%s\n", number, experiment->name, *swept.text ? " " : "",
                swept.text);
    }
    if (config->point_count > MOST_LISTED)
        fprintf(stderr, "  and %d more, which `streamlab check --plan` lists\n",
                config->point_count - MOST_LISTED);
}

// Asking for a choice is no help when no choice would do.
static bool any_can_be_exported(const Config *config, int first, int last, Error *error) {
    const Experiment *experiment = NULL;
    for (int number = last, index = 0; number >= first; number--) {
        experiment = experiment_with(config, number, &index);
        Point point = experiment_point(experiment, index);
        if (can_be_exported(&point, error))
            return true;
    }
    if (experiment)
        experiment_locate(config, experiment, error);
    return false;
}

// The user's GPU may have other limits, so the program is printed all the same.
static void warn_if_too_large(const Point *point, const Device *device) {
    Plan plan = plan_build(point);
    Error reason;
    if (!plan_fits(&plan, device, &reason))
        tell("warning: this program would fail on %s: %s", device->name, reason.text);
    plan_free(&plan);
}

// `number` is 0 if none was chosen.
static ExitStatus export_point(const Config *config, int number, const Device *device) {
    Error error;
    int count = config->point_count;
    if (number > count) {
        tell("there is no point %d: the last is %d", number, count);
        return EXIT_BAD_INPUT;
    }
    if (!any_can_be_exported(config, number ? number : 1, number ? number : count, &error))
        return give_up(&error, EXIT_BAD_INPUT);
    if (number == 0 && count > 1) {
        tell("export takes one point, and there are %d. Choose with --point N, numbered as in "
             "summary.csv, or with %sone value for each key that is swept:",
             count, config->experiment_count > 1 ? "--only SECTION and " : "");
        list_points(config);
        return EXIT_BAD_INPUT;
    }
    int index = 0;
    const Experiment *experiment = experiment_with(config, number ? number : 1, &index);
    Point point = experiment_point(experiment, index);
    if (!point_is_sound(&point, ASSUMED_CAPABILITY, &error)) {
        experiment_locate(config, experiment, &error);
        return give_up(&error, EXIT_BAD_INPUT);
    }
    if (kinds[point.kind].planned)
        warn_if_too_large(&point, device);
    program_print(stdout, &point);
    return EXIT_DONE;
}

ExitStatus command_export(const Arguments *arguments) {
    Error error;
    Config config;
    Profile profile;
    ExitStatus status = arguments_load_config(arguments, &config, &error) &&
                                profile_load(arguments_profile(arguments), &profile, &error)
                            ? export_point(&config, arguments->point, &profile.device)
                            : give_up(&error, EXIT_BAD_INPUT);
    config_free(&config);
    return status;
}
