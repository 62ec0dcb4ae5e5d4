// streamlab calibrate
#include "cli/commands.h"
#include "cli/run/run.h"
#include "experiment/measure/measurer.h"
#include "experiment/predict/predictor.h"

static bool save(const Profile *profile, const char *name, Error *error) {
    Path path;
    SET_TEXT(path.text, "%s", name);
    Output output;
    if (!output_open(&output, path, error))
        return false;
    profile_write(output.file, profile);
    return output_close(&output, error);
}

ExitStatus command_calibrate(const Arguments *arguments) {
    if (arguments->word_count > 0) {
        tell("calibrate takes no config or keys; name its file with --out");
        return EXIT_BAD_INPUT;
    }
    Error error;
    Point first = point_with("connections=8; launch_blocking=0");
    Executor *gpu = gpu_open(arguments->device, &first, &error);
    if (!gpu)
        return give_up(&error, EXIT_NO_GPU);
    Profile profile;
    progress_show("calibrating %.60s", gpu->device.name);
    bool measured = calibrate(gpu, &profile, &error);
    progress_clear();
    gpu->close(gpu);
    if (!measured)
        return give_up(&error, EXIT_FAILED);
    if (arguments->out && save(&profile, arguments->out, &error)) {
        printf("Device file for %s: %s\n", profile.device.name, arguments->out);
        return EXIT_DONE;
    }
    profile_write(stdout, &profile); // also when it could not be saved, so that it is not lost
    return arguments->out ? give_up(&error, EXIT_FAILED) : EXIT_DONE;
}
