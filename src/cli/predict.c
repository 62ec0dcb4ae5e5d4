// streamlab predict
#include "cli/commands.h"
#include "cli/execute.h"
#include "experiment/predict/predictor.h"

static bool model_covers_all(const Config *config, Error *error) {
    for (int i = 0; i < config->experiment_count; i++) {
        const Experiment *experiment = &config->experiments[i];
        Point first = experiment_point(experiment, 0);
        if (!model_covers(&first, error)) {
            experiment_locate(config, experiment, error);
            return false;
        }
    }
    return true;
}

ExitStatus command_predict(const Arguments *arguments) {
    Error error;
    Config config;
    Profile profile;
    bool sound = load_runnable(arguments, &config, &error) && model_covers_all(&config, &error) &&
                 profile_load(arguments_profile(arguments), &profile, &error);
    ExitStatus status = sound ? execute(arguments, &config, model_open(&profile), NULL)
                              : give_up(&error, EXIT_BAD_INPUT);
    config_free(&config);
    return status;
}
