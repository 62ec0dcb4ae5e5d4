// Each finding in words: what it would save, where, how to make it, and what must hold.
#include <string.h>

#include "base/alloc.h"
#include "explain/fixes/recipes.h"
#include "report/recording/recording.h"

#define WORTH_SHOWING 0.02 // of the window
enum { INDENT = 3 };

static void tell_title(Document *out, const GpuSummary *gpu, const Finding *finding, int number) {
    Block *title = NULL;
    if (!*finding->fix)
        title = add_heading(out, 2, "%d. Limit: %s: %s lost (%s of the window)", number,
                            limit_names[finding->limit], about_time(finding->lost).text,
                            percent_text(gpu, finding->lost).text);
    else if (finding->saves < WORTH_SHOWING * headline_time(gpu))
        title = add_heading(out, 2, "%d. %s: would pay only with the other fixes", number,
                            finding->title);
    else
        title = add_heading(
            out, 2, "%d. %s: would save %s (%s; %s)", number, finding->title,
            saving_text(gpu, finding->saves).text, percent_text(gpu, finding->saves).text,
            about_range(for_a_pass(gpu, finding->low), for_a_pass(gpu, finding->high)).text);
    title->style = "fix";
}

static void tell_place(Document *out, const Finding *finding, bool quotes) {
    Sentence place = {0};
    if (*finding->file)
        SET_TEXT(place.text, "%s%s %s %s%s", finding->file,
                 finding->line > 0 ? label(":%d", finding->line).text : "",
                 finding->is_opening == 1 ? "is the start of" : "in", finding->caller,
                 finding->is_opening == 1 && *finding->calls ? ", which makes the call" : "");
    else if (*finding->caller)
        SET_TEXT(place.text, "In %s; build with -g to get the line", finding->caller);
    const char *source = quotes ? finding->source : "";
    if (*place.text)
        say(out, INDENT, "%s%c", place.text, *source ? ':' : '.');
    if (*place.text && *source)
        say(out, INDENT + 2, "%s", source)->style = "source";
}

static void tell_proof(Document *out, const GpuSummary *gpu, const Finding *finding) {
    if (!isnan(finding->proved))
        say(out, INDENT, "Measured by running it again: it %s %s.",
            finding->proved < 0 ? "lost" : "saved", saving_text(gpu, fabs(finding->proved)).text)
            ->style = "proof";
}

// `before` is the same GPU's finding before it, or NULL.
static void tell_net_gain(Document *out, const GpuSummary *gpu, const Finding *before,
                          const Finding *finding) {
    Sentence line = {0};
    double gain = (before ? before->after : headline_time(gpu)) - finding->after;
    if (before && gain >= WORTH_SHOWING / 2 * headline_time(gpu))
        SET_TEXT(line.text, " After the fixes above, it would take %s from %s to %s.",
                 stretch_name(gpu), about_time(for_a_pass(gpu, before->after)).text,
                 about_time(for_a_pass(gpu, finding->after)).text);
    else if (before && finding->saves >= WORTH_SHOWING * headline_time(gpu) && !isnan(gain))
        SET_TEXT(line.text,
                 " It adds nothing to the fixes above, so it is another way to their gain.");
    double each = for_a_pass(gpu, fmax(gain, finding->saves));
    if (finding->once >= WORTH_SHOWING * each && each > 0)
        APPEND(line.text, " It would cost %s once%s.", about_time(finding->once).text,
               has_passes(gpu) ? label(", which %.0f pass%s", ceil(finding->once / each),
                                       finding->once > each ? "es repay" : " repays")
                                     .text
                               : "");
    if (*line.text)
        say(out, INDENT, "%s", line.text + 1);
}

// An earlier release did not say whether a fix is sure, and gave its condition as a sentence.
static void tell_condition(Document *out, const Finding *finding, bool says_how) {
    const char *check = says_how ? finding->check : "";
    if (finding->is_sure == 1)
        say(out, INDENT, "This is sure: by CUDA's rules, it leaves the results as they are.")
            ->style = "sure";
    else if (finding->is_sure == 0)
        say(out, INDENT, "Only if %s.%s%s", finding->condition, *check ? " " : "", check)->style =
            "condition";
    else if (*finding->condition)
        say(out, INDENT, "Only if: %s", finding->condition)->style = "condition";
}

static bool are_twins(const Finding *a, const Finding *b) {
    return *a->fix && strcmp(a->recipe, b->recipe) == 0 && a->device != b->device &&
           strcmp(a->title, b->title) == 0;
}

bool repeats_a_finding(const Explanation *explanation, int index) {
    for (int i = 0; i < index; i++)
        if (are_twins(&explanation->findings[i], &explanation->findings[index]))
            return true;
    return false;
}

Sentence where_needed(const Explanation *explanation, const Finding *finding) {
    Sentence line = {0};
    if (*finding->ranks)
        SET_TEXT(line.text, "This is needed on %s, and the saving is the whole job's.",
                 finding->ranks);
    if (explanation->gpu_count == 1 || *finding->ranks)
        return line;
    SET_TEXT(line.text, "This is on GPU %d, in process %d.", finding->device, finding->process);
    for (const Finding *other = finding + 1;
         other < explanation->findings + explanation->finding_count; other++)
        if (are_twins(finding, other))
            APPEND(line.text, " On GPU %d, in process %d, it would save %s.", other->device,
                   other->process,
                   saving_text(gpu_or_first(explanation, other->device), other->saves).text);
    return line;
}

static void tell_culprits(Document *out, const Finding *finding) {
    if (*finding->other_lines)
        say(out, INDENT, "The fix also touches %s.", finding->other_lines)->style = "note";
    Sentence line = {0};
    if (*finding->library_file)
        SET_TEXT(line.text, " The call is made %s %s%s.",
                 finding->is_opening == 1 ? "by the function at" : "at", finding->library_file,
                 finding->library_line > 0 ? label(":%d", finding->library_line).text : "");
    const char *const parts[][2] = {
        {"Within", finding->range}, {"Calls:", finding->calls}, {"Kernels:", finding->kernels}};
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (*parts[i][1])
            APPEND(line.text, " %s %s%s", parts[i][0], parts[i][1],
                   parts[i][1][strlen(parts[i][1]) - 1] == '.' ? "" : ".");
    if (*line.text)
        say(out, INDENT, "%s", line.text + 1)->style = "note";
}

static void tell_recipe(Document *out, const Finding *finding) {
    const Recipe *recipe = recipe_named(finding->recipe);
    if (!recipe)
        return;
    say(out, INDENT,
        "The recipe %s is this fix in a small program, as it was tested:", recipe->name);
    add_block(out, BLOCK_DIFF, new_text("%s", recipe->change));
}

static void tell_fix(Document *out, const Explanation *explanation, int index, int number,
                     FixRoom room) {
    const Finding *finding = &explanation->findings[index];
    const Finding *before = index > 0 && finding[-1].device == finding->device ? finding - 1 : NULL;
    const GpuSummary *gpu = gpu_or_first(explanation, finding->device);
    bool is_explained = number <= room.explained;
    tell_title(out, gpu, finding, number);
    tell_place(out, finding, is_explained);
    tell_proof(out, gpu, finding);
    if (is_explained) {
        say(out, INDENT, "Seen%s: %s.",
            has_passes(gpu) && gpu->pass_count > 1 ? label(" in %d passes", gpu->pass_count).text
                                                   : "",
            finding->evidence);
        say(out, INDENT, "%s", finding->advice)->style = "advice";
    }
    tell_condition(out, finding, is_explained);
    if (is_explained)
        tell_net_gain(out, gpu, before, finding);
    Sentence needed = where_needed(explanation, finding);
    if (*needed.text)
        say(out, INDENT, "%s", needed.text);
    if (room.is_full) {
        tell_culprits(out, finding);
        tell_recipe(out, finding);
    }
    add_gap(out);
}

static int findings_on(const Explanation *explanation, int gpu) {
    int count = 0;
    for (int i = 0; i < explanation->finding_count; i++)
        count += explanation->gpu_count == 1 || explanation->findings[i].device == gpu;
    return count;
}

static void sum_up(Document *out, const Explanation *explanation) {
    const GpuSummary *gpu = explanation->gpus;
    if (findings_on(explanation, gpu->gpu) > 1 && !isnan(gpu->all_fixes))
        say(out, 0, "Together, the fixes would save %s (%s)%s.",
            saving_text(gpu, gpu->all_fixes).text, percent_text(gpu, gpu->all_fixes).text,
            gpu->sure_fixes < gpu->all_fixes ? ", if every condition holds" : "");
    if (!isnan(gpu->variables_proved))
        say(out, 0, "With all their variables set, the program was measured to %s %s.",
            gpu->variables_proved < 0 ? "lose" : "save",
            saving_text(gpu, fabs(gpu->variables_proved)).text);
    if (explanation->finding_count == 0 && !has_lost_work(gpu->lost_work))
        say(out, 0, "No finding: none of the fixes that streamlab knows would save %s.",
            gpu->replay_error > 100 * WORTH_NAMING ? "more than the replay's error" : "5%");
}

void tell_fixes(Document *out, const Explanation *explanation, FixRoom room) {
    int count = 0;
    for (int i = 0; i < explanation->finding_count; i++)
        if (!repeats_a_finding(explanation, i) && ++count <= room.named)
            tell_fix(out, explanation, i, count, room);
    if (count > room.named)
        say(out, 0, "These are the first %d of %d fixes.", room.named, count);
    sum_up(out, explanation);
}

void tell_remarks(Document *out, const Explanation *explanation, int most) {
    const GpuSummary *gpu = explanation->gpus;
    for (int i = 0; i < explanation->remarks.count && i < most && !has_lost_work(gpu->lost_work);
         i++) {
        const Remark *remark = &explanation->remarks.at[i];
        if (remark->kind == REMARK_HINT)
            say(out, 0, "Hint: kernels that take %s (%s) %s", saving_text(gpu, remark->time).text,
                percent_text(gpu, remark->time).text, remark->text);
        else
            say(out, 0, "%s", remark->text);
    }
}
