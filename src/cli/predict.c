// streamlab predict
#include "cli/commands.h"
#include "cli/execute.h"
#include "model/predictor.h"

ExitStatus command_predict(const Arguments *arguments) {
    Error error;
    Config config;
    Profile profile;
    bool sound = load_runnable(arguments, &config, &error) &&
                 profile_load(arguments->profile ? arguments->profile : "h100", &profile, &error);
    ExitStatus status = sound ? execute(arguments, &config, model_open(&profile), NULL)
                              : give_up(&error, EXIT_BAD_INPUT);
    config_free(&config);
    return status;
}
