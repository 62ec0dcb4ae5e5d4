#include "cli/execute.h"

#include <ctype.h>
#include <string.h>

#include "base/interrupt.h"
#include "cli/run/run.h"
#include "experiment/config/kinds.h"
#include "report/report.h"
#include "results/store.h"

bool load_runnable(const Arguments *arguments, Config *config, Error *error) {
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

ExitStatus execute(const Arguments *arguments, const Config *config, Executor *executor,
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
