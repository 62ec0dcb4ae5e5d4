#include "report/recording/wording.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "report/prose.h"

#define WORTH_SHOWING 0.005
enum { MOST_PHASES_TOLD = 6 };

bool has_passes(const Row *row) {
    return own_figure(row, TRACE_PASS_COUNT) >= 1 && own_figure(row, TRACE_PASS) > 0;
}

double for_a_pass(const Row *row, double time) {
    return has_passes(row) ? time * fmin(1, own_figure(row, TRACE_PASS) / row->figures.wall.median)
                           : time;
}

static double percent_of_wall(const Row *row, double time) {
    return 100 * time / row->figures.wall.median;
}

// A small share is not rounded to nothing.
static Label percent_text(double percent) {
    return label("%.*f%%", percent > 0 && percent < 0.95 ? 1 + (percent < 0.05) : 0, percent);
}

Sentence headline(const Sweep *sweep) {
    const Row *row = sweep->good.at[0];
    Sentence line;
    double passes = own_figure(row, TRACE_PASS_COUNT);
    if (has_passes(row))
        SET_TEXT(line.text, "%s: %.0f pass%s of %s.", sweep->name, passes, passes == 1 ? "" : "es",
                 about_time(own_figure(row, TRACE_PASS)).text);
    else
        SET_TEXT(line.text, "%s: a window of %s.", sweep->name,
                 about_time(row->figures.wall.median).text);
    bool is_split = !isnan(own_figure(row, TRACE_COMPUTE));
    APPEND(
        line.text, " %s %s for %s of that.",
        sweep->results->row_count > 1 ? label("GPU %.0f", own_figure(row, TRACE_GPU)).text
                                      : "The GPU",
        is_split ? "computes" : "is busy",
        percent_text(percent_of_wall(row, own_figure(row, is_split ? TRACE_COMPUTE : TRACE_BUSY)))
            .text);
    return line;
}

static const Row *row_of_gpu(const Sweep *sweep, int gpu) {
    for (int i = 0; i < sweep->good.count; i++)
        if (own_figure(sweep->good.at[i], TRACE_GPU) == gpu)
            return sweep->good.at[i];
    return sweep->good.at[0];
}

static Label saving_text(const Row *row, double saving) {
    return label("%s%s", about_time(for_a_pass(row, saving)).text,
                 has_passes(row) ? " a pass" : "");
}

static double percent_of_untraced(const Row *row, double time) {
    return 100 * time / own_figure(row, TRACE_UNTRACED);
}

static void tell_saving(const Row *row, const Finding *finding, ToldFinding *told) {
    if ((int)finding->fix == NONE) {
        SET_TEXT(told->title.text, "Limit: %s", limit_names[finding->limit]);
        SET_TEXT(told->saving.text, "%s lost (%.0f%% of the window)",
                 about_time(finding->lost).text, percent_of_wall(row, finding->lost));
        return;
    }
    SET_TEXT(told->title.text, "%s", finding->title);
    SET_TEXT(told->saving.text, "predicted to save %s (%.0f%%; %s)",
             saving_text(row, finding->saves).text, percent_of_untraced(row, finding->saves),
             about_range(for_a_pass(row, finding->low), for_a_pass(row, finding->high)).text);
    if (!isnan(finding->proved))
        SET_TEXT(told->proof.text, "Measured by running it again: it %s %s.",
                 finding->proved < 0 ? "lost" : "saved",
                 saving_text(row, fabs(finding->proved)).text);
}

static void tell_place(const Finding *finding, ToldFinding *told) {
    // An earlier release's findings.csv has the whole path.
    const char *file = *finding->file == '/' ? basename(finding->file) : finding->file;
    if (*file)
        SET_TEXT(told->place.text, "%s%s %s %s%s", file,
                 finding->line > 0 ? label(":%d", finding->line).text : "",
                 finding->is_opening == 1 ? "is the start of" : "in", finding->caller,
                 finding->is_opening == 1 ? ", which makes the call" : "");
    else if (*finding->caller)
        SET_TEXT(told->place.text, "In %s; build with -g to get the line", finding->caller);
    SET_TEXT(told->source.text, "%s", finding->source);
    if (*finding->other_lines)
        SET_TEXT(told->other_lines.text, "The fix also touches %s.", finding->other_lines);
}

static void tell_culprits(const Finding *finding, Sentence *line) {
    const char *const parts[][2] = {
        {"Within", finding->range}, {"Calls:", finding->calls}, {"Kernels:", finding->kernels}};
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (*parts[i][1])
            APPEND(line->text, "%s%s %s%s", *line->text ? " " : "", parts[i][0], parts[i][1],
                   parts[i][1][strlen(parts[i][1]) - 1] == '.' ? "" : ".");
}

static bool are_twins(const Finding *a, const Finding *b) {
    return (int)a->fix != NONE && a->fix == b->fix && strcmp(a->title, b->title) == 0;
}

static void tell_gpus(const Sweep *sweep, const Finding *finding, Sentence *line) {
    const Explanation *explanation = sweep->results->explanation;
    if (sweep->results->row_count == 1)
        return;
    SET_TEXT(line->text, "This is on GPU %d, in process %d.", finding->device, finding->process);
    for (const Finding *other = finding + 1;
         other < explanation->findings + explanation->finding_count; other++)
        if (are_twins(finding, other))
            APPEND(line->text, " On GPU %d, in process %d, it is predicted to save %s.",
                   other->device, other->process,
                   saving_text(row_of_gpu(sweep, other->device), other->saves).text);
}

bool tell_finding(const Sweep *sweep, int index, ToldFinding *told) {
    const Finding *findings = sweep->results->explanation->findings;
    const Finding *finding = &findings[index];
    for (int i = 0; i < index; i++)
        if (are_twins(&findings[i], finding))
            return false;
    *told = (ToldFinding){0};
    tell_saving(row_of_gpu(sweep, finding->device), finding, told);
    tell_place(finding, told);
    tell_culprits(finding, &told->culprits);
    tell_gpus(sweep, finding, &told->elsewhere);
    SET_TEXT(told->evidence.text, "%s.", finding->evidence);
    told->evidence.text[0] = (char)toupper((unsigned char)told->evidence.text[0]);
    SET_TEXT(told->advice.text, "%s", finding->advice);
    if (*finding->condition)
        SET_TEXT(told->condition.text, "Only if: %s", finding->condition);
    return true;
}

static int findings_on(const Explanation *explanation, const Row *row, bool is_alone) {
    int count = 0;
    for (int i = 0; i < explanation->finding_count; i++)
        count += is_alone || explanation->findings[i].device == own_figure(row, TRACE_GPU);
    return count;
}

void sum_up_findings(FILE *out, const Sweep *sweep) {
    const Row *row = sweep->good.at[0];
    const Explanation *explanation = sweep->results->explanation;
    double together = own_figure(row, TRACE_ALL_FIXES);
    if (findings_on(explanation, row, sweep->results->row_count == 1) > 1 && !isnan(together))
        say(out, 0, "Fixes interact. Together, these are predicted to save %s (%.0f%%).",
            saving_text(row, together).text, percent_of_untraced(row, together));
    double proved = own_figure(row, TRACE_VARIABLES_PROVED);
    if (!isnan(proved))
        say(out, 0, "With all their variables set, the program was measured to %s %s.",
            proved < 0 ? "lose" : "save", saving_text(row, fabs(proved)).text);
    if (explanation->finding_count > 0)
        return;
    if (isnan(together))
        say(out, 0, "No finding: nothing that a trace can show makes the steady work 20%% longer.");
    else
        say(out, 0, "No finding: none of the fixes that streamlab knows is predicted to save %s.",
            own_figure(row, TRACE_REPLAY_ERROR) > 5 ? "more than the replay's error" : "5%");
    if (row->verdict.limit != LIMIT_NONE && (int)row->verdict.limit != NONE)
        say(out, 0, "Limit: %s. In the window, %s", limit_names[row->verdict.limit],
            row->verdict.evidence);
}

static const char *window_text(const Sweep *sweep) {
    const Row *row = sweep->good.at[0];
    double kind = own_figure(row, TRACE_WINDOW);
    if (kind == WINDOW_PROFILED)
        return "between cudaProfilerStart and cudaProfilerStop";
    if (kind == WINDOW_RANGE)
        return "of the range that was asked for";
    if (kind == WINDOW_TIMES)
        return "between the times that were asked for";
    if (kind == WINDOW_WHOLE)
        return "of the whole recording";
    if (sweep->results->explanation->phases.count == 0) // an earlier release chose it
        return "of steady work";
    return has_passes(row) ? "of the longest loop" : "between the first work and the last";
}

static Label phase_text(const Phase *phase) {
    Label length = about_time(phase->end - phase->start);
    if (phase->kind != PHASE_LOOP)
        return label("%.20s %s", length.text,
                     phase->kind == PHASE_END ? "at the end" : "of start-up");
    if (phase->pass_count < 1)
        return label("%.20s of work", length.text);
    return label("a loop of %.16s (%d pass%s)", length.text, phase->pass_count,
                 phase->pass_count == 1 ? "" : "es");
}

static bool is_among_longest(const Phases *phases, const Phase *phase) {
    int longer = 0;
    for (const Phase *other = phases->at; other < phases->at + phases->count; other++) {
        double excess = (other->end - other->start) - (phase->end - phase->start);
        longer += excess > 0 || (excess == 0 && other < phase);
    }
    return longer < MOST_PHASES_TOLD;
}

// The window may have cut start-up or the end in two. What is under a microsecond goes untold.
static void join_pieces(Phases *phases) {
    int count = 0;
    for (int i = 0; i < phases->count; i++) {
        Phase phase = phases->at[i];
        if (phase.end - phase.start < 1)
            continue;
        if (count > 0 && phase.kind != PHASE_LOOP && phase.kind == phases->at[count - 1].kind)
            phases->at[count - 1].end = phase.end;
        else
            phases->at[count++] = phase;
    }
    phases->count = count;
}

static void tell_phases(FILE *out, const Phases *phases) {
    int count = MIN(phases->count, MOST_PHASES_TOLD);
    int told = 0;
    Sentence list = {0};
    for (const Phase *phase = phases->at; phase < phases->at + phases->count; phase++)
        if (is_among_longest(phases, phase)) {
            const char *joint = ++told < count ? ", " : " and ";
            APPEND(list.text, "%s%s", told == 1 ? "" : joint, phase_text(phase).text);
        }
    if (phases->count > count)
        say(out, 0, "The longest of the run's %d phases are %s. phases.csv lists them all.",
            phases->count, list.text);
    else if (count > 1)
        say(out, 0, "The run has %s.", list.text);
}

static void tell_window(FILE *out, const Sweep *sweep) {
    const Row *row = sweep->good.at[0];
    say(out, 0, "This was %s. The window is the %s %s, from %s on.",
        provenance(&sweep->results->meta).text, about_time(row->figures.wall.median).text,
        window_text(sweep), about_time(fmax(0, own_figure(row, TRACE_START_UP))).text);
    Phases phases = sweep->results->explanation->phases;
    join_pieces(&phases);
    tell_phases(out, &phases);
    if (own_figure(row, TRACE_START_UP_LOADING) >= 0.05 * row->figures.wall.median &&
        sweep->results->meta.recorder == BY_STREAMLAB)
        say(out, 0, "Before the window, %s went to loading kernels.",
            about_time(own_figure(row, TRACE_START_UP_LOADING)).text);
}

static void tell_replay(FILE *out, const Row *row) {
    double tracing = own_figure(row, TRACE_TRACING);
    double kept = own_figure(row, TRACE_KEPT_DELAY);
    if (!isnan(own_figure(row, TRACE_REPLAY_ERROR) + own_figure(row, TRACE_UNTRACED)))
        say(out, 0, "A replay by CUDA's rules comes within %.1f%% of that time. %s %s.",
            ceil(10 * own_figure(row, TRACE_REPLAY_ERROR)) / 10,
            isnan(tracing) ? "The tracer's cost is not known, so savings are out of the replay's"
                           : "Savings are for a run with no tracer, which is predicted to take",
            saving_text(row, own_figure(row, TRACE_UNTRACED)).text);
    else if (!isnan(tracing))
        say(out, 0,
            "Tracing adds %s to a launch on this machine, or about %s to the host's time here.",
            about_time(tracing).text, about_time(own_figure(row, TRACE_KERNELS) * tracing).text);
    if (kept >= 0.05)
        say(out, 0,
            "For %.1f%% of the window, work started late for no reason that was recorded. The "
            "replay keeps those delays.%s",
            kept,
            kept >= 10 ? " The GPU may then have had work that the recording lacks, and be less "
                         "idle than it seems."
                       : "");
    if (own_figure(row, TRACE_PAGE_FAULTS) >= WORTH_SHOWING * row->figures.wall.median)
        say(out, 0,
            "Kernels waited %s in the window for managed memory, which the tracer makes slower.",
            about_time(own_figure(row, TRACE_PAGE_FAULTS)).text);
}

void tell_method(FILE *out, const Sweep *sweep) {
    const Row *row = sweep->good.at[0];
    tell_window(out, sweep);
    tell_replay(out, row);
    if (*sweep->results->meta.assumed.text)
        say(out, 0, "Assumed: %s.", sweep->results->meta.assumed.text);
    for (const char *note = row->note.text; *note; note += strspn(note, "; ")) {
        int length = (int)strcspn(note, ";");
        say(out, 0, "Note: %.*s.", length, note);
        note += length;
    }
}

int portions_of(const Row *row, Portion portions[MOST_PORTIONS]) {
    static const struct {
        int figure;
        const char *name, *meaning;
    } parts[MOST_PORTIONS] = {
        {TRACE_COMPUTE, "compute", "a kernel is computing"},
        {TRACE_EXPOSED_COMMUNICATION, "communication", "only a collective is running"},
        {TRACE_EXPOSED_COPIES, "copies", "only copies or memsets are running"},
        {TRACE_EXPOSED_WAITS, "exposed waits",
         "the GPU is idle, and the host is held in a CUDA call"},
        {TRACE_IDLE, "idle", "the GPU is idle, and the host is launching or doing its own work"}};
    int count = 0;
    for (int i = 0; i < MOST_PORTIONS; i++) {
        double time = own_figure(row, parts[i].figure);
        if (time >= 0 && (parts[i].figure != TRACE_EXPOSED_COMMUNICATION ||
                          own_figure(row, TRACE_COMMUNICATION) > 0))
            portions[count++] = (Portion){parts[i].name, parts[i].meaning, for_a_pass(row, time),
                                          percent_of_wall(row, time)};
    }
    return count;
}
