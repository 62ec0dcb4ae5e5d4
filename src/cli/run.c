// streamlab run
#include "cli/commands.h"
#include "cli/execute.h"
#include "experiment/measure/measurer.h"
#include "experiment/own/compiler.h"

static bool may_be_run(const Arguments *arguments, const Config *config, Error *error) {
    return (arguments->flags & FLAG_HOST_CODE) || has_no_host_code(config, error);
}

static ExitStatus measure(const Arguments *arguments, const Config *config, const Profile *beside) {
    Error error;
    Point first = experiment_point(&config->experiments[0], 0);
    Executor *gpu = gpu_open(arguments->device, &first, &error);
    if (!gpu) {
        APPEND(error.text, ". streamlab predict needs none");
        return give_up(&error, EXIT_NO_GPU);
    }
    // A file may have changed since it was first read, so what was built is looked at too.
    if (!programs_are_sound(config, gpu->device.compute_capability, &error) ||
        !may_be_run(arguments, config, &error)) {
        gpu->close(gpu);
        return give_up(&error, EXIT_BAD_INPUT);
    }
    return execute(arguments, config, gpu, beside);
}

ExitStatus command_run(const Arguments *arguments) {
    Error error;
    Config config;
    Profile profile;
    bool sound = load_runnable(arguments, &config, &error) &&
                 may_be_run(arguments, &config, &error) &&
                 (!arguments->profile || profile_load(arguments->profile, &profile, &error));
    ExitStatus status = sound ? measure(arguments, &config, arguments->profile ? &profile : NULL)
                              : give_up(&error, EXIT_BAD_INPUT);
    config_free(&config);
    return status;
}
