#include "cli/arguments.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"

enum { WORD = 1, FIRST_FLAG = 1024 }; // what getopt_long returns; flags stay clear of characters

static const struct option options[] = {
    {"only", required_argument, NULL, FIRST_FLAG + FLAG_ONLY},
    {"device", required_argument, NULL, FIRST_FLAG + FLAG_DEVICE},
    {"out", required_argument, NULL, FIRST_FLAG + FLAG_OUT},
    {"profile", required_argument, NULL, FIRST_FLAG + FLAG_PROFILE},
    {"format", required_argument, NULL, FIRST_FLAG + FLAG_FORMAT},
    {"threshold", required_argument, NULL, FIRST_FLAG + FLAG_THRESHOLD},
    {"no-rerun", no_argument, NULL, FIRST_FLAG + FLAG_NO_RERUN},
    {"no-graphs", no_argument, NULL, FIRST_FLAG + FLAG_NO_GRAPHS},
    {"point", required_argument, NULL, FIRST_FLAG + FLAG_POINT},
    {"plan", no_argument, NULL, FIRST_FLAG + FLAG_PLAN},
    {"range", required_argument, NULL, FIRST_FLAG + FLAG_RANGE},
    {"from", required_argument, NULL, FIRST_FLAG + FLAG_FROM},
    {"to", required_argument, NULL, FIRST_FLAG + FLAG_TO},
    {"whole", no_argument, NULL, FIRST_FLAG + FLAG_WHOLE},
    {"prove", no_argument, NULL, FIRST_FLAG + FLAG_PROVE},
    {"what-if", required_argument, NULL, FIRST_FLAG + FLAG_WHAT_IF},
    {"delay", required_argument, NULL, FIRST_FLAG + FLAG_DELAY},
    {"duration", required_argument, NULL, FIRST_FLAG + FLAG_DURATION},
    {"await-profiler", no_argument, NULL, FIRST_FLAG + FLAG_AWAIT_PROFILER},
    {"host-code", no_argument, NULL, FIRST_FLAG + FLAG_HOST_CODE},
    {"full", no_argument, NULL, FIRST_FLAG + FLAG_FULL},
    {"help", no_argument, NULL, FIRST_FLAG + FLAG_HELP},
    {0},
};

static bool parse_number(const char *text, int least, int *number, Error *error) {
    int64_t value = 0;
    if (!quantity_parse(QUANTITY_COUNT, text, &value, error))
        return false;
    if (value < least || value > INT_MAX)
        return FAIL(error, "%s is out of range; they count from %d", text, least);
    *number = (int)value;
    return true;
}

// "5" could be meant as a factor, and "0.05" as a fraction, so it needs its %.
static bool parse_threshold(const char *text, double *fraction, Error *error) {
    int64_t value = 0;
    bool ok = quantity_parse(QUANTITY_PERCENT, text, &value, error);
    *fraction = (double)value / (100 * PERCENT);
    return ok;
}

static bool take_window(Flag flag, WindowChoice *window, Error *error) {
    WindowKind kind = flag == FLAG_RANGE   ? WINDOW_RANGE
                      : flag == FLAG_WHOLE ? WINDOW_WHOLE
                                           : WINDOW_TIMES;
    if (window->kind != WINDOW_STEADY && window->kind != kind)
        return FAIL(error,
                    "choose the window in one way only: --range, --from and --to, or --whole");
    window->kind = kind;
    window->range = flag == FLAG_RANGE ? optarg : NULL;
    int64_t time = 0;
    if (kind != WINDOW_TIMES)
        return true;
    if (!quantity_parse(QUANTITY_TIME, optarg, &time, error))
        return false;
    *(flag == FLAG_FROM ? &window->times.from : &window->times.to) = ns_to_us(time);
    return window->times.from < window->times.to ||
           FAIL(error, "the window must end after it starts");
}

static bool take_flag(Flag flag, Arguments *arguments, Error *error) {
    if (flag == FLAG_WHAT_IF)
        return what_if_parse(optarg, arguments->what_ifs, error);
    if (arguments->flags & flag)
        return FAIL(error, "it is given twice");
    arguments->flags |= flag;
    if (flag & WINDOW_FLAGS)
        return take_window(flag, &arguments->window, error);
    if (flag == FLAG_FORMAT)
        return choose_word(format_names, optarg, "format", (int *)&arguments->format, error);
    if (flag == FLAG_THRESHOLD)
        return parse_threshold(optarg, &arguments->threshold, error);
    if (flag == FLAG_DEVICE)
        return parse_number(optarg, 0, &arguments->device, error);
    if (flag == FLAG_POINT)
        return parse_number(optarg, 1, &arguments->point, error);
    if (flag == FLAG_DELAY)
        return quantity_parse(QUANTITY_TIME, optarg, &arguments->period.from, error);
    if (flag == FLAG_DURATION)
        return quantity_parse(QUANTITY_TIME, optarg, &arguments->period.duration, error) &&
               (arguments->period.duration > 0 ||
                FAIL(error, "nothing could be recorded in no time"));
    if (flag == FLAG_AWAIT_PROFILER)
        arguments->period.by_profiler = true;
    if (flag == FLAG_ONLY)
        arguments->only = optarg;
    if (flag == FLAG_OUT)
        arguments->out = optarg;
    if (flag == FLAG_PROFILE)
        arguments->profile = optarg;
    return true;
}

bool arguments_parse(int argc, char **argv, unsigned allowed, Arguments *arguments, Error *error) {
    *arguments = (Arguments){.whole = argv,
                             .words = NEW(char *, argc),
                             .what_ifs = NEW(WhatIfs, 1),
                             .window.times = {-INFINITY, INFINITY}};
    optind = 2;
    int index = 0;
    // "-" keeps the words in order, and ":" leaves the messages to us.
    for (int found; (found = getopt_long(argc, argv, "-:h", options, &index)) != -1;) {
        unsigned flag = found == 'h' ? FLAG_HELP : (unsigned)(found - FIRST_FLAG);
        if (found == WORD)
            arguments->words[arguments->word_count++] = optarg;
        else if (found == ':')
            return FAIL(error, "%s needs a value", argv[optind - 1]);
        else if (found == '?')
            return FAIL(error, "unknown flag %s",
                        optopt > 0 && optopt < FIRST_FLAG ? label("-%c", optopt).text
                                                          : argv[optind - 1]);
        else if (!(flag & (allowed | FLAG_HELP)))
            return FAIL(error, "%s takes no --%s", argv[1], options[index].name);
        else if (!take_flag((Flag)flag, arguments, error))
            return FAIL_IN(error, "--%s", options[index].name);
    }
    for (; optind < argc; optind++)
        arguments->words[arguments->word_count++] = argv[optind];
    return true;
}

void arguments_free(Arguments *arguments) {
    free(arguments->words);
    free(arguments->what_ifs);
}

ReportOptions arguments_report_options(const Arguments *arguments) {
    return (ReportOptions){arguments->point, .graphs = !(arguments->flags & FLAG_NO_GRAPHS),
                           .page = true, .full = arguments->flags & FLAG_FULL,
                           .format = arguments->format};
}

const char *arguments_profile(const Arguments *arguments) {
    return arguments->profile ? arguments->profile : "h100";
}

static bool is_file_name(const char *word) {
    return !strchr(word, '=') || access(word, F_OK) == 0;
}

// As when `streams = 4` is typed with its spaces.
static bool has_loose_equals(const Arguments *arguments) {
    for (int i = 1; i < arguments->word_count; i++)
        if (arguments->words[i][0] == '=' && !is_file_name(arguments->words[i]))
            return true;
    return false;
}

bool arguments_load_config(const Arguments *arguments, Config *config, Error *error) {
    *config = (Config){0};
    if (has_loose_equals(arguments))
        return FAIL(error, "on the command line, write key=value with no spaces around the '='");
    ConfigSource source = {.only = arguments->only};
    char **overrides = NEW(char *, arguments->word_count);
    for (int i = 0; i < arguments->word_count; i++) {
        if (!source.path && is_file_name(arguments->words[i]))
            source.path = arguments->words[i];
        else
            overrides[source.override_count++] = arguments->words[i];
    }
    source.overrides = overrides;
    bool ok = config_load(config, &source, error);
    if (!ok && source.path && source.path != arguments->words[0] && access(source.path, F_OK) != 0)
        APPEND(error->text, "; if it is part of a value, put quotes around the whole value");
    if (ok)
        config_warn(config);
    free(overrides);
    return ok;
}
