// streamlab report
#include "report/report.h"
#include "cli/commands.h"
#include "report/recording/recording.h"

ExitStatus command_report(const Arguments *arguments) {
    if (arguments->word_count != 1) {
        tell("report takes one results folder, such as results/latest");
        return EXIT_BAD_INPUT;
    }
    Error error;
    Results results;
    ReportOptions options = arguments_report_options(arguments);
    options.page = options.graphs; // with no graphs it only reads
    options.only = arguments->only;
    ExitStatus status =
        results_read(&results, arguments->words[0], &error) &&
                has_experiment(&results, options.only, &error)
            ? (results.explanation ? report_recording : report)(stdout, &results, options)
            : give_up(&error, EXIT_BAD_INPUT);
    results_free(&results);
    return status;
}
