#include "analysis/ledger.h"

#include "base/alloc.h"

Ledger ledger_open(const TimelineIndex *indexed, Interval steady) {
    Ledger ledger = {.indexed = indexed, .steady = steady};
    int names = indexed->timeline->names.count;
    for (Limit cause = 0; cause < LIMIT_COUNT; cause++)
        ledger.accounts[cause] = (Account){.calls = NEW(double, names),
                                           .kernels = NEW(double, names),
                                           .worst = {.witness = NONE, .holder = NONE}};
    return ledger;
}

static bool touch(Interval a, Interval b) {
    return a.from <= b.to && b.from <= a.to;
}

void ledger_claim(Ledger *ledger, Claim claim) {
    Account *account = &ledger->accounts[claim.cause];
    const Span *spans = ledger->indexed->timeline->spans;
    Interval delay = interval_within(claim.delay, ledger->steady);
    double time = interval_length(delay);
    if (time <= 0)
        return;
    Interval *last = account->count > 0 ? &account->delays[account->count - 1] : NULL;
    if (last && touch(*last, delay))
        *last = (Interval){fmin(last->from, delay.from), fmax(last->to, delay.to)};
    else
        PUSH(account->delays, account->count, delay);
    if (spans[claim.call].name != NONE)
        account->calls[spans[claim.call].name] += time;
    if (spans[claim.work].name != NONE)
        account->kernels[spans[claim.work].name] += time;
    if (time > account->worst.held) {
        account->worst = (Blame){.witness = claim.witness, .holder = claim.holder, .held = time};
        account->worst_at = delay.to;
    }
}

static int compare_froms(const void *left, const void *right) {
    double a = ((const Interval *)left)->from;
    double b = ((const Interval *)right)->from;
    return (a > b) - (a < b);
}

double ledger_cost(Ledger *ledger, Limit cause) {
    Account *account = &ledger->accounts[cause];
    if (account->count > 1)
        qsort(account->delays, (size_t)account->count, sizeof *account->delays, compare_froms);
    double cost = 0;
    double covered = -INFINITY;
    for (int i = 0; i < account->count; covered = fmax(covered, account->delays[i++].to))
        cost += interval_length(
            (Interval){fmax(covered, account->delays[i].from), account->delays[i].to});
    return cost;
}

void ledger_close(Ledger *ledger) {
    for (Limit cause = 0; cause < LIMIT_COUNT; cause++) {
        free(ledger->accounts[cause].delays);
        free(ledger->accounts[cause].calls);
        free(ledger->accounts[cause].kernels);
    }
}

Interval while_there_was_room(const Ledger *ledger, Interval delay) {
    if (interval_length(delay) > 0)
        delay.from += load_between(ledger->indexed, delay.from, delay.to).full;
    return delay;
}

Interval while_no_kernel_ran(const Ledger *ledger, Interval delay) {
    if (interval_length(delay) > 0)
        delay.from += load_between(ledger->indexed, delay.from, delay.to).busy;
    return delay;
}
