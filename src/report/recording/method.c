// How a recording's figures were reached, and what they rest on.
#include <string.h>
#include <sys/param.h>

#include "report/machine.h"
#include "report/recording/recording.h"

#define WORTH_SHOWING 0.005
// A program that the host holds up replays exactly whatever was assumed, so a good replay proves
// little, and only a poor one is told of.
#define NOTABLE_ERROR_PERCENT 2.0
#define LARGE_DELAY_PERCENT 10.0
#define NOTABLE_PHASE 0.1
enum { MOST_PHASES_TOLD = 6 };

static const char *window_text(const Explanation *explanation) {
    static const char *const chosen[] = {[WINDOW_PROFILED] =
                                             "between cudaProfilerStart and cudaProfilerStop",
                                         [WINDOW_RANGE] = "of the range that was asked for",
                                         [WINDOW_TIMES] = "between the times that were asked for",
                                         [WINDOW_WHOLE] = "of the whole recording"};
    if ((int)explanation->gpus->window > WINDOW_STEADY)
        return chosen[explanation->gpus->window];
    if (explanation->phases.count == 0)
        return "of steady work";
    return has_passes(explanation->gpus) ? "of the longest loop"
                                         : "between the first work and the last";
}

Label phase_text(const Phase *phase) {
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

static void tell_phases(Document *out, const Phases *phases) {
    int count = MIN(phases->count, MOST_PHASES_TOLD);
    int told = 0;
    Sentence list = {0};
    for (const Phase *phase = phases->at; phase < phases->at + phases->count; phase++)
        if (is_among_longest(phases, phase)) {
            const char *joint = ++told < count ? ", " : " and ";
            APPEND(list.text, "%s%s", told == 1 ? "" : joint, phase_text(phase).text);
        }
    if (phases->count > count)
        say(out, 0, "The longest of the run's %d phases are %s.", phases->count, list.text)
            ->see_also = "phases.csv lists them all.";
    else if (count > 1)
        say(out, 0, "The run has %s.", list.text);
}

static void tell_window(Document *out, const Results *results) {
    const GpuSummary *gpu = results->explanation->gpus;
    say(out, 0, "This was %s. The window is the %s %s, from %s on.%s",
        provenance(&results->meta).text, about_time(gpu->wall).text,
        window_text(results->explanation), about_time(fmax(0, gpu->start_up)).text,
        has_passes(gpu) ? label(" As recorded, a pass took %.16s.", about_time(gpu->pass).text).text
                        : "");
    Phases phases = results->explanation->phases;
    join_pieces(&phases);
    tell_phases(out, &phases);
    if (gpu->start_up_loading >= 0.05 * gpu->wall && results->meta.recorder == BY_STREAMLAB)
        say(out, 0, "Before the window, %s went to loading kernels.",
            about_time(gpu->start_up_loading).text);
}

static void tell_replay(Document *out, const GpuSummary *gpu) {
    if (isnan(gpu->tracing))
        say(out, 0, "The tracer's cost is not known, so none was taken out.");
    if (gpu->replay_error >= NOTABLE_ERROR_PERCENT)
        say(out, 0,
            "As a check, the recording was replayed by CUDA's rules, which misses its time by "
            "%.0f%%.",
            gpu->replay_error);
    if (gpu->kept_delay >= 100 * WORTH_SHOWING)
        say(out, 0,
            "For %s, work started late for no reason that was recorded. The replay keeps those "
            "delays.",
            about_time(gpu->kept_delay / 100 * gpu->wall).text);
    if (gpu->page_faults >= WORTH_SHOWING * gpu->wall)
        say(out, 0,
            "Kernels waited %s in the window for managed memory, which the tracer makes slower.",
            about_time(gpu->page_faults).text);
}

static void tell_assumption(Document *out, const GpuSummary *gpu, const Assumption *assumed) {
    if (assumed->kind == ASSUMED_HAND_OVERS)
        say(out, 0,
            "Assumed: that a thread waited for another %d time%s, since their calls take turns.",
            assumed->count, plural(assumed->count));
    else if (assumed->time >= WORTH_SHOWING * gpu->wall)
        say(out, 0,
            "Assumed: which part of %d gap%s between calls is the program's own work, since "
            "nothing shows what the host did there. That leaves %s of the host's time in doubt, "
            "which the savings' ranges allow for.",
            assumed->count, plural(assumed->count),
            about_time(for_a_pass(gpu, assumed->time)).text);
}

void tell_method(Document *out, const Results *results) {
    const Explanation *explanation = results->explanation;
    tell_window(out, results);
    tell_replay(out, explanation->gpus);
    if (*results->meta.assumed.text)
        say(out, 0, "Assumed: %s.", results->meta.assumed.text);
    for (int i = 0; i < explanation->assumption_count; i++)
        tell_assumption(out, explanation->gpus, &explanation->assumptions[i]);
}

// The longest loop that is not the window, if it has a tenth of the time after start-up.
static void tell_of_other_loop(Document *out, const Phases *phases) {
    const Phase *longest = NULL;
    double working = 0;
    for (const Phase *phase = phases->at; phase < phases->at + phases->count; phase++) {
        double length = phase->end - phase->start;
        working += phase->kind == PHASE_LOOP ? length : 0;
        if (phase->kind == PHASE_LOOP && phase->is_window != 1 &&
            (!longest || length > longest->end - longest->start))
            longest = phase;
    }
    if (longest && longest->end - longest->start >= NOTABLE_PHASE * working)
        say(out, 0, "The window leaves out %s. To explain that, add --from=%.0fus --to=%.0fus.",
            phase_text(longest).text, floor(longest->start), ceil(longest->end));
}

static void tell_doubts(Document *out, const Explanation *explanation) {
    const GpuSummary *gpu = explanation->gpus;
    const Phase *loop = loop_of_window(explanation);
    if (loop && loop->line == NONE && gpu->passes_named != 1)
        say(out, 0,
            "No stacks show the loop, so its passes go by the launches, waits and ranges that "
            "repeat.");
    if (gpu->kept_delay >= LARGE_DELAY_PERCENT)
        say(out, 0,
            "For %.0f%% of the time, work started late with no recorded cause. The GPU may have "
            "had work that the recording lacks, and be less idle than it seems.",
            gpu->kept_delay);
}

void tell_notes(Document *out, const Results *results) {
    const Explanation *explanation = results->explanation;
    tell_doubts(out, explanation);
    if (explanation->gpus->window == WINDOW_STEADY)
        tell_of_other_loop(out, &explanation->phases);
    for (const char *note = explanation->note.text; *note; note += strspn(note, "; ")) {
        int length = (int)strcspn(note, ";");
        say(out, 0, "Note: %.*s.", length, note);
        note += length;
    }
    if (!folder_has(results->folder, "path.csv"))
        say(out, 0,
            "This folder has no account of its time. Run streamlab explain on it to get one.");
}
