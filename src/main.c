// The table of commands, the help that comes from it, and the choice among them.
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/version.h"
#include "cli/commands.h"
#include "experiment/measure/presence.h"
#include "experiment/measure/protocol.h"

typedef struct {
    const char *name;
    ExitStatus (*perform)(const Arguments *arguments);
    unsigned flags;
    const char *usage;
    const char *purpose;
} Command;

#define WINDOW_HELP "WINDOW is --range NAME, --from TIME --to TIME, or --whole.\n"
#define QUESTION_HELP "QUESTION is CAUSE:PATTERN=FACTOR, such as 'kernel:*gemm*=0.5'.\n"
#define FORMAT_HELP \
    "F is text, markdown, csv, json, or brief for JSON with only what the text shows.\n"
#define FULL_HELP \
    "--full prints all of a recording's report, with its recipes, hints and assumptions.\n"
#define REPORT_FLAGS (FLAG_NO_GRAPHS | FLAG_FORMAT)
#define RUN_FLAGS (REPORT_FLAGS | FLAG_ONLY | FLAG_OUT | FLAG_PROFILE | FLAG_NO_RERUN)

static const Command commands[] = {
    {"run", command_run, RUN_FLAGS | FLAG_DEVICE | FLAG_HOST_CODE,
     "[CONFIG] [key=value ...] [--only SECTION] [--device N] [--out DIR]\n"
     "                [--profile NAME|FILE] [--format F] [--no-rerun] [--no-graphs] [--host-code]",
     "Measure on the GPU, say what limits the overlap, try the cures, and draw.\n"
     "      CONFIG is a file, or the name of a shipped one: fanout is the main sweep.\n"
     "      With a device file from --profile, the prediction is shown beside each measurement.\n"
     "      --host-code lets a config run a host function of yours."},
    {"predict", command_predict, RUN_FLAGS,
     "[CONFIG] [key=value ...] [--only SECTION] [--profile NAME|FILE]\n"
     "                    [--out DIR] [--format F] [--no-rerun] [--no-graphs]",
     "The same from a model, with no GPU. --profile is h100 (the default), h200 or a device file."},
    {"trace", command_trace,
     REPORT_FLAGS | FLAG_FULL | FLAG_OUT | WINDOW_FLAGS | PERIOD_FLAGS | FLAG_PROVE | FLAG_WHAT_IF,
     "[WINDOW] [--what-if QUESTION]... [--prove] [--out DIR]\n"
     "                  [--delay TIME] [--duration TIME] [--await-profiler]\n"
     "                  [--full] [--format F] [--no-graphs] -- PROGRAM [ARG ...]",
     "Run any CUDA program, and say on stderr where its time goes and what each fix would win.\n"
     "      --prove runs it again, to measure the fixes that are only a variable.\n"
     "      --delay and --duration record a part of a long job, which then runs on.\n"
     "      --await-profiler records only from cudaProfilerStart to cudaProfilerStop."},
    {"explain", command_explain,
     REPORT_FLAGS | FLAG_FULL | FLAG_OUT | FLAG_PROFILE | WINDOW_FLAGS | FLAG_WHAT_IF,
     "FILE|DIR ... [WINDOW] [--what-if QUESTION]... [--profile NAME|FILE]\n"
     "                    [--out DIR] [--full] [--format F] [--no-graphs]",
     "The same for a PyTorch or Nsight Systems profile, or a folder that trace wrote.\n"
     "      Several, or a folder of them, are the ranks of one job.\n"
     "      A file may be packed, and - is standard input. Needs no GPU.\n"
     "      --profile names the device file for the costs that the recording does not show."},
    {"report", command_report, REPORT_FLAGS | FLAG_FULL | FLAG_POINT | FLAG_ONLY,
     "DIR [--only SECTION] [--point N] [--full] [--format F] [--no-graphs]",
     "Print and draw saved results again; --point draws one point's timeline."},
    {"compare", command_compare,
     REPORT_FLAGS | FLAG_THRESHOLD | FLAG_ONLY | FLAG_OUT | WINDOW_FLAGS,
     "FILE|DIR FILE|DIR... [WINDOW] [--threshold 5%] [--only SECTION]\n"
     "                    [--out DIR] [--format F] [--no-graphs]",
     "Set runs or recordings beside the first. With a threshold, exit 1 on a regression."},
    {"check", command_check, FLAG_ONLY | FLAG_PLAN | FLAG_PROFILE,
     "[CONFIG] [key=value ...] [--only SECTION] [--profile NAME|FILE] [--plan]",
     "Validate a config and count its points; --plan lists their operations. Needs no GPU."},
    {"export", command_export, FLAG_ONLY | FLAG_POINT | FLAG_PROFILE,
     "[CONFIG] [key=value ...] [--only SECTION] [--point N] [--profile NAME|FILE]",
     "Print one point as a .cu file that needs only nvcc, and times itself. Needs no GPU."},
    {"calibrate", command_calibrate, FLAG_DEVICE | FLAG_OUT, "[--device N] [--out FILE]",
     "Measure this GPU's costs, and write them as a device file for --profile."},
    {"keys", command_keys, 0, "", "List every config key, with its unit, default and meaning."},
    {0},
};

static void print_command(FILE *out, const Command *command) {
    fprintf(out, "  streamlab %s%s%s\n      %s\n", command->name, *command->usage ? " " : "",
            command->usage, command->purpose);
}

static void print_help(FILE *out) {
    fputs("streamlab finds out whether CUDA kernels really run at the same time, and what stops "
          "them.\n\n",
          out);
    for (const Command *command = commands; command->name; command++)
        print_command(out, command);
    fputs("  streamlab --version\n\n" FORMAT_HELP FULL_HELP WINDOW_HELP QUESTION_HELP
          "Exit status: 0 done, 1 a failure or a regression, 2 bad input, 3 no usable GPU.\n",
          out);
}

static ExitStatus perform(const Command *command, int argc, char **argv) {
    Error error;
    Arguments arguments;
    ExitStatus status = EXIT_DONE;
    if (!arguments_parse(argc, argv, command->flags, &arguments, &error)) {
        status = give_up(&error, EXIT_BAD_INPUT);
        print_command(stderr, command);
    } else if (arguments.flags & FLAG_HELP) {
        print_command(stdout, command);
        if (command->flags & FLAG_FORMAT)
            fputs("      " FORMAT_HELP, stdout);
        if (command->flags & FLAG_FULL)
            fputs("      " FULL_HELP, stdout);
        if (command->flags & WINDOW_FLAGS)
            fputs("      " WINDOW_HELP, stdout);
        if (command->flags & FLAG_WHAT_IF)
            fputs("      " QUESTION_HELP, stdout);
    } else {
        status = command->perform(&arguments);
    }
    arguments_free(&arguments);
    return status;
}

static ExitStatus dispatch(int argc, char **argv) {
    static const char *const calls_for_help[] = {"help", "--help", "-h", NULL};
    if (argc < 2 || find_word(calls_for_help, argv[1]) != NONE) {
        print_help(argc < 2 ? stderr : stdout);
        return argc < 2 ? EXIT_BAD_INPUT : EXIT_DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("streamlab " VERSION);
        return EXIT_DONE;
    }
    if (strcmp(argv[1], CHILD_COMMAND) == 0)
        return serve_parent();
    if (strcmp(argv[1], PRESENCE_COMMAND) == 0)
        return gpu_is_present() ? EXIT_DONE : EXIT_NO_GPU;
    Error error;
    int index = NONE;
    if (!choose_row(&commands->name, sizeof *commands, argv[1], "command", &index, &error))
        return give_up(&error, EXIT_BAD_INPUT);
    return perform(&commands[index], argc, argv);
}

int main(int argc, char **argv) {
    survive_signal(SIGXFSZ);  // past a file size limit, a write then fails like any other
    signal(SIGCHLD, SIG_DFL); // if the parent left it ignored, no child could be waited for
    ExitStatus status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return (int)status;
    tell("cannot write the output: %s", strerror(errno));
    return EXIT_FAILED;
}
