#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "report/prose.h"
#include "report/recording/recording.h"

#define WORTH_SHOWING 0.02
#define LEAST_CHANGE_US 0.05
enum { COUNTED_SINGLY = 4 };

bool has_passes(const GpuSummary *gpu) {
    return gpu->pass_count >= 1 && gpu->pass > 0;
}

double for_a_pass(const GpuSummary *gpu, double time) {
    return has_passes(gpu) ? time * fmin(1, gpu->pass / gpu->wall) : time;
}

// With no replay, there is only the time as it was recorded.
static double headline_time(const GpuSummary *gpu) {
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

Sentence headline(const Results *results) {
    const GpuSummary *gpu = results->explanation->gpus;
    int ranks = results->explanation->ranks.count;
    Sentence line;
    SET_TEXT(line.text, "%s: %s%s of %s%s%s. %s %s of that.", results->meta.program,
             ranks > 0 ? label("%d ranks, and ", ranks).text : "",
             has_passes(gpu)
                 ? label("%d pass%s", gpu->pass_count, gpu->pass_count == 1 ? "" : "es").text
                 : "a window",
             about_time(for_a_pass(gpu, headline_time(gpu))).text,
             start_of_passes(results->explanation).text,
             gpu->untraced > 0 ? ", as predicted with no tracer" : "",
             gpu_name(results->explanation).text, idleness(results->explanation).text);
    if (gpu->compute > 0)
        APPEND(line.text, " Kernels compute for %s",
               about_time(for_a_pass(gpu, gpu->compute)).text);
    if (gpu->compute > 0 && gpu->sms_used >= 0)
        APPEND(line.text, ", with blocks on %.0f%% of its %d SMs", fmax(1, gpu->sms_used),
               results->meta.device.sms);
    APPEND(line.text, "%s", gpu->compute > 0 ? "." : "");
    return line;
}

static const GpuSummary *gpu_or_first(const Explanation *explanation, int number) {
    const GpuSummary *gpu = gpu_numbered(explanation, number);
    return gpu ? gpu : explanation->gpus;
}

Label saving_text(const GpuSummary *gpu, double saving) {
    return label("%s%s", about_time(for_a_pass(gpu, saving)).text,
                 has_passes(gpu) ? " a pass" : "");
}

void tell_what_ifs(FILE *out, const Results *results) {
    const Explanation *explanation = results->explanation;
    const WhatIfs *list = &explanation->what_ifs;
    for (const WhatIf *asked = list->at; asked < list->at + list->count; asked++) {
        const GpuSummary *gpu = gpu_or_first(explanation, asked->device);
        double change = for_a_pass(gpu, fabs(asked->saves));
        say(out, 0, "What if %s? %s%s is predicted to take %s, which is %s.", asked->question,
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

static void tell_saving(const GpuSummary *gpu, const Finding *finding, FindingWords *words) {
    if (!*finding->fix) {
        SET_TEXT(words->title.text, "Limit: %s", limit_names[finding->limit]);
        SET_TEXT(words->saving.text, "%s lost (%s of the window)", about_time(finding->lost).text,
                 percent_text(gpu, finding->lost).text);
        return;
    }
    if (finding->is_sure == 0)
        SET_TEXT(words->title.text, "If %s, then %c%s", finding->condition,
                 tolower((unsigned char)*finding->title), finding->title + (*finding->title != 0));
    else
        SET_TEXT(words->title.text, "%s", finding->title);
    if (finding->saves < WORTH_SHOWING * headline_time(gpu))
        SET_TEXT(words->saving.text, "predicted to pay only with the other steps");
    else
        SET_TEXT(words->saving.text, "predicted to save %s (%s; %s)",
                 saving_text(gpu, finding->saves).text, percent_text(gpu, finding->saves).text,
                 about_range(for_a_pass(gpu, finding->low), for_a_pass(gpu, finding->high)).text);
    if (!isnan(finding->proved))
        SET_TEXT(words->proof.text, "Measured by running it again: it %s %s.",
                 finding->proved < 0 ? "lost" : "saved",
                 saving_text(gpu, fabs(finding->proved)).text);
}

// `before` is the same GPU's finding before it, or NULL.
static void tell_step(const GpuSummary *gpu, const Finding *before, const Finding *finding,
                      Sentence *line) {
    double gain = (before ? before->after : headline_time(gpu)) - finding->after;
    if (before && gain >= WORTH_SHOWING / 2 * headline_time(gpu))
        SET_TEXT(line->text, "After the steps above, it is predicted to take %s from %s to %s.",
                 has_passes(gpu) ? "a pass" : "the window",
                 about_time(for_a_pass(gpu, before->after)).text,
                 about_time(for_a_pass(gpu, finding->after)).text);
    else if (before && finding->saves >= WORTH_SHOWING * headline_time(gpu) && !isnan(gain))
        SET_TEXT(line->text,
                 "It adds nothing to the steps above, so it is another way to their gain.");
    double each = for_a_pass(gpu, fmax(gain, finding->saves));
    if (!(finding->once >= WORTH_SHOWING * each && each > 0))
        return;
    APPEND(line->text, "%sIt is predicted to cost %s once", *line->text ? " " : "",
           about_time(finding->once).text);
    if (has_passes(gpu))
        APPEND(line->text, ", which %.0f pass%s", ceil(finding->once / each),
               finding->once > each ? "es repay" : " repays");
    APPEND(line->text, ".");
}

static void tell_place(const Finding *finding, FindingWords *words) {
    if (*finding->file)
        SET_TEXT(words->place.text, "%s%s %s %s%s", finding->file,
                 finding->line > 0 ? label(":%d", finding->line).text : "",
                 finding->is_opening == 1 ? "is the start of" : "in", finding->caller,
                 finding->is_opening == 1 && *finding->calls ? ", which makes the call" : "");
    else if (*finding->caller)
        SET_TEXT(words->place.text, "In %s; build with -g to get the line", finding->caller);
    SET_TEXT(words->source.text, "%s", finding->source);
    if (*finding->other_lines)
        SET_TEXT(words->other_lines.text, "The fix also touches %s.", finding->other_lines);
}

static void tell_culprits(const Finding *finding, Sentence *line) {
    if (*finding->library_file)
        SET_TEXT(line->text, "The call is made %s %s%s.",
                 finding->is_opening == 1 ? "by the function at" : "at", finding->library_file,
                 finding->library_line > 0 ? label(":%d", finding->library_line).text : "");
    const char *const parts[][2] = {
        {"Within", finding->range}, {"Calls:", finding->calls}, {"Kernels:", finding->kernels}};
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (*parts[i][1])
            APPEND(line->text, "%s%s %s%s", *line->text ? " " : "", parts[i][0], parts[i][1],
                   parts[i][1][strlen(parts[i][1]) - 1] == '.' ? "" : ".");
}

static bool are_twins(const Finding *a, const Finding *b) {
    return *a->fix && strcmp(a->recipe, b->recipe) == 0 && a->device != b->device &&
           strcmp(a->title, b->title) == 0;
}

static void tell_twins(const Explanation *explanation, const Finding *finding, Sentence *line) {
    if (*finding->ranks)
        SET_TEXT(line->text, "This is needed on %s, and the saving is the whole job's.",
                 finding->ranks);
    if (explanation->gpu_count == 1 || *finding->ranks)
        return;
    SET_TEXT(line->text, "This is on GPU %d, in process %d.", finding->device, finding->process);
    for (const Finding *other = finding + 1;
         other < explanation->findings + explanation->finding_count; other++)
        if (are_twins(finding, other))
            APPEND(line->text, " On GPU %d, in process %d, it is predicted to save %s.",
                   other->device, other->process,
                   saving_text(gpu_or_first(explanation, other->device), other->saves).text);
}

bool word_finding(const Explanation *explanation, int index, FindingWords *words) {
    const Finding *finding = &explanation->findings[index];
    for (int i = 0; i < index; i++)
        if (are_twins(&explanation->findings[i], finding))
            return false;
    *words = (FindingWords){0};
    tell_saving(gpu_or_first(explanation, finding->device), finding, words);
    const Finding *before = index > 0 && finding[-1].device == finding->device ? finding - 1 : NULL;
    tell_step(gpu_or_first(explanation, finding->device), before, finding, &words->step);
    if (finding->is_sure != NONE &&
        (index > 0 ? finding[-1].is_sure != finding->is_sure : !finding->is_sure))
        SET_TEXT(words->heading.text,
                 finding->is_sure ? "By CUDA's rules, this leaves the results as they are:"
                                  : "No recording can settle this, so check before you act:");
    tell_place(finding, words);
    tell_culprits(finding, &words->culprits);
    tell_twins(explanation, finding, &words->elsewhere);
    SET_TEXT(words->evidence.text, "%s.", finding->evidence);
    words->evidence.text[0] = (char)toupper((unsigned char)words->evidence.text[0]);
    SET_TEXT(words->advice.text, "%s", finding->advice);
    words->recipe = recipe_named(finding->recipe);
    if (*finding->check)
        SET_TEXT(words->condition.text, "To check: %s", finding->check);
    else if (*finding->condition) // an earlier release's
        SET_TEXT(words->condition.text, "Only if: %s", finding->condition);
    return true;
}

static int findings_on(const Explanation *explanation, int gpu) {
    int count = 0;
    for (int i = 0; i < explanation->finding_count; i++)
        count += explanation->gpu_count == 1 || explanation->findings[i].device == gpu;
    return count;
}

void tell_prospects(FILE *out, const Results *results) {
    const GpuSummary *gpu = results->explanation->gpus;
    if (gpu->sure_fixes >= WORTH_NAMING * headline_time(gpu))
        say(out, 0, "The sure fixes below are predicted to make it %s. Its kernels alone need %s.",
            about_time(for_a_pass(gpu, headline_time(gpu) - gpu->sure_fixes)).text,
            about_time(for_a_pass(gpu, gpu->floor)).text);
}

static void tell_remarks(FILE *out, const Explanation *explanation) {
    const GpuSummary *gpu = explanation->gpus;
    for (const Remark *remark = explanation->remarks.at;
         remark < explanation->remarks.at + explanation->remarks.count; remark++)
        if (remark->kind == REMARK_HINT)
            say(out, 0, "Hint: kernels that take %s (%s) %s", saving_text(gpu, remark->time).text,
                percent_text(gpu, remark->time).text, remark->text);
        else
            say(out, 0, "%s", remark->text);
}

void sum_up_findings(FILE *out, const Results *results) {
    const Explanation *explanation = results->explanation;
    const GpuSummary *gpu = explanation->gpus;
    if (findings_on(explanation, gpu->gpu) > 1 && !isnan(gpu->all_fixes))
        say(out, 0, "Together, these are predicted to save %s (%s)%s.",
            saving_text(gpu, gpu->all_fixes).text, percent_text(gpu, gpu->all_fixes).text,
            gpu->sure_fixes < gpu->all_fixes ? ", if the answer to each question is yes" : "");
    if (!isnan(gpu->variables_proved))
        say(out, 0, "With all their variables set, the program was measured to %s %s.",
            gpu->variables_proved < 0 ? "lose" : "save",
            saving_text(gpu, fabs(gpu->variables_proved)).text);
    if (has_lost_work(gpu->lost_work))
        return;
    if (explanation->finding_count == 0)
        say(out, 0, "No finding: none of the fixes that streamlab knows is predicted to save %s.",
            gpu->replay_error > 100 * WORTH_NAMING ? "more than the replay's error" : "5%");
    tell_remarks(out, explanation);
}

// 1 to 4 singly, then 5 to 8, 9 to 16 and so on.
static void tell_levels(FILE *out, const GpuSummary *gpu, const Activity *activity) {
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

void tell_gpus(FILE *out, const Results *results) {
    const Explanation *explanation = results->explanation;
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
