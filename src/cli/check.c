// streamlab check
#include <string.h>

#include "cli/commands.h"
#include "config/build.h"
#include "config/kinds.h"
#include "model/profile.h"
#include "own/check.h"
#include "run/estimate.h"
#include "run/run.h"

#define ASSUMED_CAPABILITY "9.0" // to compile the user's kernel for, with no GPU to ask

static void print_plan(const Point *point, int number, KeySet swept) {
    printf("\npoint %d: [%s] %s\n", number, point->experiment, point_describe(point, swept).text);
    Plan plan = plan_build(point);
    plan_print(stdout, &plan);
    plan_free(&plan);
}

// `first` is its first point's number.
static void print_experiment(const Experiment *experiment, int first, bool with_plans) {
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
    Error last = {""};
    for (int index = 0; index < experiment->point_count; index++) {
        Point point = experiment_point(experiment, index);
        Error reason;
        if (plan_is_possible(&point, &reason)) {
            if (with_plans && kinds[point.kind].planned)
                print_plan(&point, first + index, swept);
        } else if (strcmp(reason.text, last.text) != 0) {
            printf("  will skip %s and its like: %s\n", point_describe(&point, swept).text,
                   reason.text);
            last = reason;
        }
    }
}

// With no GPU to ask, a profile says what partitions there can be.
static bool partitions_fit(const Config *config, const char *profile_name, Error *error) {
    Profile profile;
    if (!profile_load(profile_name, &profile, error))
        return false;
    for (const Experiment *experiment = config->experiments;
         experiment < config->experiments + config->experiment_count; experiment++) {
        const Values *values = experiment->values[KEY_SMS];
        for (int i = 0; values && i < values->count; i++)
            if (values->numbers[i] &&
                !partition_fits(&profile.device, control_amount(values->numbers[i]), error)) {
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
    int skipped = 0;
    bool sound = (arguments->word_count > 0 || FAIL(&error, "check needs a config, or keys")) &&
                 arguments_load_config(arguments, &config, &error) &&
                 config_is_runnable(&config, &skipped, &error) &&
                 partitions_fit(&config, arguments_profile(arguments), &error) &&
                 programs_are_sound(&config, ASSUMED_CAPABILITY, &error);
    for (int i = 0, first = 1; sound && i < config.experiment_count; i++) {
        print_experiment(&config.experiments[i], first, arguments->flags & FLAG_PLAN);
        first += config.experiments[i].point_count;
    }
    if (sound && (config.experiment_count > 1 || skipped > 0))
        printf("%d points in all%s\n", config.point_count,
               skipped ? label(", of which %d will be skipped", skipped).text : "");
    Label time = sound ? long_sweep_time(&config, SOURCE_MEASURED) : (Label){""};
    if (*time.text)
        printf("Measuring takes %s.\n", time.text);
    config_free(&config);
    return sound ? EXIT_DONE : give_up(&error, EXIT_BAD_INPUT);
}
