#include "experiment/config/turns.h"

#include <string.h>

#include "base/alloc.h"

typedef struct {
    const Steps *steps;
    int workers;
    int length;  // of each worker's sequence: its steps, repeated
    int *places; // by worker: how far along that it is
    int *given;  // by place in the sequence: the workers that have issued that step
    Turns turns;
} Progress;

bool step_answers(const Step *signal, const Step *wait) {
    return signal->action == DO_RECORD && wait->action == DO_WAIT &&
           strcmp(signal->name, wait->name) == 0;
}

static bool must_pause(const Progress *progress, int place) {
    const Steps *steps = progress->steps;
    const Step *step = &steps->at[place % steps->count];
    const int *given = &progress->given[place - place % steps->count];
    for (int i = 0; step->action == DO_WAIT && i < steps->count; i++)
        if (step_answers(&steps->at[i], step) &&
            given[i] < (steps->at[i].target < 0 ? progress->workers : 1))
            return true;
    return false;
}

// False if the worker has finished, or must pause.
static bool advance(Progress *progress, int worker) {
    int place = progress->places[worker];
    Turn turn = {worker, place / progress->steps->count, place % progress->steps->count};
    bool is_its_own = step_runs_on(&progress->steps->at[turn.step], worker);
    if (place == progress->length || (is_its_own && must_pause(progress, place)))
        return false;
    if (is_its_own)
        PUSH(progress->turns.at, progress->turns.count, turn);
    progress->given[place] += is_its_own;
    progress->places[worker]++;
    return true;
}

static bool all_have_finished(const Progress *progress, Error *error) {
    bool stuck[MOST_STEPS] = {false};
    for (int worker = 0; worker < progress->workers; worker++)
        stuck[progress->places[worker] % progress->steps->count] |=
            progress->places[worker] < progress->length;
    char waits[512] = "";
    for (int i = 0; i < progress->steps->count; i++)
        if (stuck[i])
            APPEND(waits, "%s%s", *waits ? " and " : "", step_text(&progress->steps->at[i]).text);
    return !*waits || FAIL(error,
                           "there is a circle of waits: the signal for %s can only come after a "
                           "wait that needs it",
                           waits);
}

bool turns_of(const Point *point, const Steps *steps, int workers, Turns *turns, Error *error) {
    int length = steps->count * (int)point->repeat;
    Progress progress = {steps, workers, length, NEW(int, workers), .given = NEW(int, length)};
    for (bool any = true; any;) {
        any = false;
        for (int worker = 0; worker < workers; worker++)
            while (advance(&progress, worker)) {
                any = true;
                if (point->order != ORDER_DEPTH)
                    break;
            }
    }
    bool ok = all_have_finished(&progress, error);
    free(progress.places);
    free(progress.given);
    *turns = progress.turns;
    return ok;
}
