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
} Dealer;

bool step_answers(const Step *signal, const Step *wait) {
    return signal->action == DO_RECORD && wait->action == DO_WAIT &&
           strcmp(signal->name, wait->name) == 0;
}

static bool must_pause(const Dealer *dealer, int place) {
    const Steps *steps = dealer->steps;
    const Step *step = &steps->at[place % steps->count];
    const int *given = &dealer->given[place - place % steps->count];
    for (int i = 0; step->action == DO_WAIT && i < steps->count; i++)
        if (step_answers(&steps->at[i], step) &&
            given[i] < (steps->at[i].target < 0 ? dealer->workers : 1))
            return true;
    return false;
}

// False if the worker has finished, or must pause.
static bool advance(Dealer *dealer, int worker) {
    int place = dealer->places[worker];
    Turn turn = {worker, place / dealer->steps->count, place % dealer->steps->count};
    bool is_its_own = step_runs_on(&dealer->steps->at[turn.step], worker);
    if (place == dealer->length || (is_its_own && must_pause(dealer, place)))
        return false;
    if (is_its_own)
        PUSH(dealer->turns.at, dealer->turns.count, turn);
    dealer->given[place] += is_its_own;
    dealer->places[worker]++;
    return true;
}

static bool all_have_finished(const Dealer *dealer, Error *error) {
    bool stuck[MOST_STEPS] = {false};
    for (int worker = 0; worker < dealer->workers; worker++)
        stuck[dealer->places[worker] % dealer->steps->count] |=
            dealer->places[worker] < dealer->length;
    char waits[512] = "";
    for (int i = 0; i < dealer->steps->count; i++)
        if (stuck[i])
            APPEND(waits, "%s%s", *waits ? " and " : "", step_text(&dealer->steps->at[i]).text);
    return !*waits || FAIL(error,
                           "there is a circle of waits: the signal for %s can only come after a "
                           "wait that needs it",
                           waits);
}

bool turns_of(const Point *point, const Steps *steps, int workers, Turns *turns, Error *error) {
    int length = steps->count * (int)point->repeat;
    Dealer dealer = {steps, workers, length, NEW(int, workers), .given = NEW(int, length)};
    for (bool any = true; any;) {
        any = false;
        for (int worker = 0; worker < workers; worker++)
            for (bool goes_on = true; goes_on && advance(&dealer, worker); any = true)
                goes_on = point->order == ORDER_DEPTH;
    }
    bool ok = all_have_finished(&dealer, error);
    free(dealer.places);
    free(dealer.given);
    *turns = dealer.turns;
    return ok;
}
