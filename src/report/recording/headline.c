// What a recording's report says of the window as a whole.
#include <sys/param.h>

#include "report/recording/recording.h"

#define WORTH_SHOWING 0.02
#define LEAST_CAUSE 0.005 // of the window
#define LEAST_CHANGE_US 0.05
enum { COUNTED_SINGLY = 4 };

bool has_passes(const GpuSummary *gpu) {
    return gpu->pass_count >= 1 && gpu->pass > 0;
}

double for_a_pass(const GpuSummary *gpu, double time) {
    return has_passes(gpu) ? time * fmin(1, gpu->pass / gpu->wall) : time;
}

const char *stretch_name(const GpuSummary *gpu) {
    return has_passes(gpu) ? "a pass" : "the window";
}

// With no replay, there is only the time as it was recorded.
double headline_time(const GpuSummary *gpu) {
    return gpu->untraced > 0 ? gpu->untraced : gpu->wall;
}

// A small share is not rounded to nothing.
Label percent_text(const GpuSummary *gpu, double time) {
    double percent = 100 * time / headline_time(gpu);
    return label("%.*f%%", percent >= 0.05 && percent < 0.95, percent);
}

static Label gpu_name(const Explanation *explanation) {
    const RankRow *rank = rank_on(explanation, explanation->gpus->gpu);
    if (rank)
        return label("Rank %d's GPU", rank->rank);
    return explanation->gpu_count > 1 ? label("GPU %d", explanation->gpus->gpu) : label("The GPU");
}

static Label idle_text(const GpuSummary *gpu) {
    return percent_text(gpu, fmax(0, headline_time(gpu) - gpu->busy));
}

// A kernel that waits for another rank does no work.
static Label idleness(const Explanation *explanation) {
    const GpuSummary *gpu = explanation->gpus;
    const RankRow *rank = rank_on(explanation, gpu->gpu);
    if (has_lost_work(gpu->lost_work))
        return label("has no recorded work for %.10s", idle_text(gpu).text);
    if (!rank)
        return label("is idle for %.10s", idle_text(gpu).text);
    double working =
        gpu->compute + gpu->exposed_copies + fmin(gpu->exposed_communication, rank->moving);
    return label("is idle or waits for others for %.10s",
                 percent_text(gpu, fmax(0, headline_time(gpu) - working)).text);
}

const Phase *loop_of_window(const Explanation *explanation) {
    const Phases *phases = &explanation->phases;
    for (const Phase *phase = phases->at; phase < phases->at + phases->count; phase++)
        if (phase->is_window && phase->pass_count > 0 && has_passes(explanation->gpus))
            return phase;
    return NULL;
}

// Empty if the line is not known.
static Sentence start_of_passes(const Explanation *explanation) {
    const Phase *loop = loop_of_window(explanation);
    Sentence start = {0};
    if (loop && loop->line > 0)
        SET_TEXT(start.text, " (each from %s:%d)", loop->file, loop->line);
    return start;
}

static Sentence headline(const Results *results) {
    const GpuSummary *gpu = results->explanation->gpus;
    int ranks = results->explanation->ranks.count;
    Sentence line;
    SET_TEXT(line.text, "%s: %s%s of %s%s. %s %s of that.", results->meta.program,
             ranks > 0 ? label("%d ranks, and ", ranks).text : "",
             has_passes(gpu)
                 ? label("%d pass%s", gpu->pass_count, gpu->pass_count == 1 ? "" : "es").text
                 : "a window",
             about_time(for_a_pass(gpu, headline_time(gpu))).text,
             start_of_passes(results->explanation).text, gpu_name(results->explanation).text,
             idleness(results->explanation).text);
    // Kernels overlap more where no tracer slows their launches.
    if (gpu->compute > 0)
        APPEND(line.text, " Kernels compute for %s",
               about_time(for_a_pass(gpu, fmin(gpu->compute, headline_time(gpu)))).text);
    if (gpu->compute > 0 && gpu->sms_used >= 0)
        APPEND(line.text, ", with blocks on %.0f%% of its %d SMs", fmax(1, gpu->sms_used),
               results->meta.device.sms);
    APPEND(line.text, "%s", gpu->compute > 0 ? "." : "");
    return line;
}

static void tell_causes(Document *out, const Explanation *explanation) {
    const Account *account = &explanation->account;
    const GpuSummary *gpu = explanation->gpus;
    double times[CAUSE_COUNT] = {0};
    Cause order[CAUSE_COUNT];
    for (const PathRow *row = account->at; row < account->at + account->count; row++)
        times[row->cause] += row->time;
    order_causes(times, order);
    Sentence list = {0};
    for (int i = 0; i < CAUSE_COUNT && times[order[i]] >= LEAST_CAUSE * gpu->untraced; i++)
        APPEND(list.text, "%s%s %s", i ? ", " : "", cause_names[order[i]],
               percent_text(gpu, times[order[i]]).text);
    if (*list.text)
        say(out, 0, "By cause: %s.", list.text);
    for (int i = 0; i < explanation->assumption_count; i++)
        if (explanation->assumptions[i].kind == ASSUMED_NO_WAITS)
            say(out, 0,
                "The recording holds no waits, so some of the host's time here may be a wait for "
                "the GPU.");
}

void tell_headline(Document *out, const Results *results) {
    Warnings warnings = warnings_about(results->explanation);
    for (int i = 0; i < warnings.count; i++)
        say(out, 0, "Warning: %s.", warnings.at[i].text)->style = "warning";
    add_gap(out);
    say(out, 0, "%s", headline(results).text)->style = "headline";
    tell_causes(out, results->explanation);
    if (results->explanation->gpus->untraced > 0)
        say(out, 0, "Times and savings are predicted for a run with no tracer.");
}

const GpuSummary *gpu_or_first(const Explanation *explanation, int number) {
    const GpuSummary *gpu = gpu_numbered(explanation, number);
    return gpu ? gpu : explanation->gpus;
}

Label saving_text(const GpuSummary *gpu, double saving) {
    return label("%s%s", about_time(for_a_pass(gpu, saving)).text,
                 has_passes(gpu) ? " a pass" : "");
}

void tell_what_ifs(Document *out, const Explanation *explanation) {
    const WhatIfs *list = &explanation->what_ifs;
    for (const WhatIf *asked = list->at; asked < list->at + list->count; asked++) {
        const GpuSummary *gpu = gpu_or_first(explanation, asked->device);
        double change = for_a_pass(gpu, fabs(asked->saves));
        say(out, 0, "What if %s? %s%s would take %s, which is %s.", asked->question,
            gpu == explanation->gpus ? "" : label("On GPU %d: ", gpu->gpu).text,
            has_passes(gpu) ? "A pass" : "The window",
            about_time(for_a_pass(gpu, fmax(0, headline_time(gpu) - asked->saves))).text,
            change < LEAST_CHANGE_US ? "no change"
                                     : label("%.16s %s (%.10s)", about_time(change).text,
                                             asked->saves < 0 ? "more" : "less",
                                             percent_text(gpu, fabs(asked->saves)).text)
                                           .text);
    }
}

// 1 to 4 singly, then 5 to 8, 9 to 16 and so on.
static void tell_levels(Document *out, const GpuSummary *gpu, const Activity *activity) {
    char list[512] = "";
    bool overlaps = false;
    for (int first = 1, last = 0; first < activity->level_count; first = last + 1) {
        last = MIN(first <= COUNTED_SINGLY ? first : 2 * (first - 1), activity->level_count - 1);
        double time = 0;
        for (int i = first; i <= last; i++)
            time += activity->levels[i].time;
        if (time < WORTH_SHOWING * gpu->wall)
            continue;
        overlaps |= first > 1;
        APPEND(list, "%s%d%s for %s (%s)", *list ? ", " : "", first,
               last > first ? label(" to %d", last).text : "",
               about_time(for_a_pass(gpu, time)).text, percent_text(gpu, time).text);
    }
    if (overlaps)
        say(out, 0, "Kernels running at once: %s.", list);
}

void tell_gpus(Document *out, const Explanation *explanation) {
    const GpuSummary *first = explanation->gpus;
    const RankRow *rank = rank_on(explanation, first->gpu);
    if (first->communication > 0)
        say(out, 0, "Communication takes %s%s, and %.0f%% of it overlaps compute.",
            saving_text(first, first->communication).text,
            rank ? label(" on rank %d, with its waits", rank->rank).text : "",
            first->communication_overlap);
    tell_levels(out, first, &explanation->activity);
    for (const GpuSummary *gpu = first + 1; gpu < first + explanation->gpu_count && !rank; gpu++)
        say(out, 0, "GPU %d runs %d kernel%s in the window, and is idle for %s of it.", gpu->gpu,
            gpu->kernels, plural(gpu->kernels), idle_text(gpu).text);
}
