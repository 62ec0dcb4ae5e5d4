// streamlab run and streamlab predict: a config goes through an executor, into a folder and a
// report.
#include "cli/run/run.h"
#include "base/interrupt.h"
#include "cli/commands.h"
#include "experiment/config/kinds.h"
#include "experiment/measure/measurer.h"
#include "experiment/own/compiler.h"
#include "experiment/predict/predictor.h"
#include "results/store.h"

// Everything that can be refused before any work. Free the config after a failure too.
static bool load_runnable(const Arguments *arguments, Config *config, Error *error) {
    return arguments_load_config(arguments, config, error) && config_is_runnable(config, error) &&
           store_is_free(arguments->out, error);
}

static bool all_went_well(const Results *results) {
    int good = 0;
    int failed = 0;
    for (int i = 0; i < results->row_count; i++) {
        good += row_has_figures(&results->rows[i]);
        failed += results->rows[i].status == STATUS_FAILED;
    }
    if (failed > 0)
        tell("%d of %d point%s failed", failed, results->row_count, plural(results->row_count));
    else if (good == 0)
        tell("no point has results");
    return failed == 0 && good > 0;
}

static ExitStatus report_run(const char *folder, ReportOptions options) {
    Error error;
    Results results;
    ExitStatus status = results_read(&results, folder, &error) ? report(stdout, &results, options)
                                                               : give_up(&error, EXIT_FAILED);
    if (status == EXIT_DONE && !all_went_well(&results))
        status = EXIT_FAILED;
    results_free(&results);
    return status;
}

// Closes the executor, so that the GPU is free while the graphs are drawn. With a profile `beside`,
// each point gets its prediction too.
static ExitStatus execute(const Arguments *arguments, const Config *config, Executor *executor,
                          const Profile *beside) {
    Error error;
    Path folder;
    Meta meta = {executor->source, executor->device, .points = config->point_count};
    SET_TEXT(meta.predicted_for, "%s", beside ? beside->device.name : "");
    if (beside || executor->source == SOURCE_PREDICTED)
        SET_TEXT(meta.profile, "%s", arguments_profile(arguments));
    Run run = {config, executor, beside, folder.text, .rerun = !(arguments->flags & FLAG_NO_RERUN)};
    Label time = long_sweep_time(config, executor->source);
    if (*time.text)
        tell("this sweep takes %s; Ctrl-C keeps the points that are done", time.text);
    catch_interrupts();
    bool started =
        store_create(arguments->out,
                     config->path ? config->path : kinds[config->experiments[0].kind].name, &folder,
                     &error) &&
        store_headers(folder.text, &error) &&
        meta_write(folder.text, &meta, config, arguments->whole, &error);
    bool finished = started && run_config(&run, &error);
    executor->close(executor);
    if (!started)
        return give_up(&error, EXIT_FAILED);
    ReportOptions options = arguments_report_options(arguments);
    options.graphs &= finished;
    ExitStatus status = report_run(folder.text, options);
    if (finished)
        return status;
    tell("%s; the finished points are in %s", error.text, folder.text);
    return EXIT_FAILED;
}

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
