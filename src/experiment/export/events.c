#include "experiment/export/events.h"

#include <string.h>

typedef struct {
    Code *declare, *create, *destroy;
} EventCode;

// The step's number keeps it apart from C++'s words, and from other signals of the same name.
static Label array_name(const Subject *subject, const Step *step) {
    if (step->action == DO_EVENT)
        return label("timed%d", step_index(subject, step));
    Label name = label("signal%d_%s", step_index(subject, step), step->name);
    for (char *dash; (dash = strchr(name.text, '-'));)
        *dash = '_';
    return name;
}

static const char *array_size(const Subject *subject, const Step *step) {
    if (subject->point->repeat > 1)
        return step->target < 0 ? "REPEAT * WORKERS" : "REPEAT";
    return step->target < 0 ? "WORKERS" : "1";
}

Description event_of(const Subject *subject, const Step *step, const char *w) {
    Label index = label("%s", step->target < 0 ? w : "0");
    if (subject->point->repeat > 1)
        index = step->target < 0 ? label("pass * WORKERS + %s", w) : label("pass");
    Description event;
    SET_TEXT(event.text, "%s[%s]", array_name(subject, step).text, index.text);
    return event;
}

Label signal_count_of(const Subject *subject, const Step *signal) {
    return label("issued%d%s", step_index(subject, signal),
                 subject->point->repeat > 1 ? "[pass]" : "");
}

bool is_watched_work(const Subject *subject, const Step *step) {
    return subject->plan.watched != NONE && step_runs_on(step, subject->plan.watched) &&
           action_occupies_stream(step->action);
}

static bool ends_watched_work(const Subject *subject, const Step *step) {
    FOR_EACH_STEP(later, subject)
        if (later > step && is_watched_work(subject, later) &&
            is_on_legacy_stream(subject, later) == is_on_legacy_stream(subject, step))
            return false;
    return is_watched_work(subject, step);
}

static int watched_ends_before(const Subject *subject, int end) {
    int count = 0;
    for (int i = 0; i < end; i++)
        count += ends_watched_work(subject, &subject->steps.at[i]);
    return count;
}

int watched_end_at(const Subject *subject, const Step *step) {
    return ends_watched_work(subject, step)
               ? watched_ends_before(subject, step_index(subject, step))
               : NONE;
}

static void add_array(const EventCode *code, const char *name, const char *size, bool timed) {
    put(code->declare, "static cudaEvent_t %s[%s];", name, size);
    put(code->create, "create_events(%s, %s);", name,
        timed ? "cudaEventDefault" : "cudaEventDisableTiming");
    put(code->destroy, "destroy_events(%s);", name);
}

static void describe_signal_counts(Variables *variables, const Subject *subject) {
    bool repeats = subject->point->repeat > 1;
    Code *declare = set_code(variables, "signal_counts");
    Code *reset = set_code(variables, "reset_signal_counts");
    FOR_EACH_STEP(step, subject) {
        if (!subject->counts_signals || step->action != DO_RECORD)
            continue;
        put(declare, "static std::atomic<int> issued%d%s;", step_index(subject, step),
            repeats ? "[REPEAT]" : "");
        put(reset, "%s%s = 0;", repeats ? "for (int pass = 0; pass < REPEAT; pass++) " : "",
            signal_count_of(subject, step).text);
    }
}

void describe_events(Variables *variables, const Subject *subject) {
    EventCode code = {set_code(variables, "events"), set_code(variables, "create_events"),
                      set_code(variables, "destroy_events")};
    if (is_set(variables, "forks"))
        add_array(&code, "forked", "1", false);
    FOR_EACH_STEP(step, subject)
        if (step->action == DO_EVENT || step->action == DO_RECORD)
            add_array(&code, array_name(subject, step).text, array_size(subject, step),
                      step->action == DO_EVENT);
    if (is_set(variables, "streams"))
        add_array(&code, "done", "STREAMS", false);
    if (is_set(variables, "legacy"))
        add_array(&code, "default_done", "1", false);
    if (is_set(variables, "watch")) {
        add_array(&code, "watched_ends",
                  label("%d", watched_ends_before(subject, subject->steps.count)).text, true);
        add_array(&code, "present", "1", true);
    }
    describe_signal_counts(variables, subject);
}
