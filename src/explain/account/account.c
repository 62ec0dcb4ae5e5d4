#include "explain/account/account.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/stats.h"

#define WORTH_A_ROW 1e-4   // of the window
#define WORTH_PRICING 0.01 // likewise
#define LEAST_STALLED 0.2  // of a place's time
enum { STALL = 3 };        // so many times as long as usual, in at most one pass in so many
enum { MOST_PRICED = 12, MOST_WAITS_PRICED = 36 };
enum { ROWS_A_SORT = (MOST_PATH_ROWS - MOST_PRICED - MOST_WAITS_PRICED - CAUSE_COUNT) / 2 };
// Each price is a replay. So many operations take under a second.
enum { OPERATIONS_REPLAYED = 2000000, FEWEST_PRICED = 2 };

// A place's time in each pass that has any. The passes come in order.
typedef struct {
    double *times;
    int count;
    int pass; // the latest
    double sum;
} Spread;

static void spread_add(Spread *spread, int pass, double time) {
    if (spread->count == 0 || spread->pass != pass)
        PUSH(spread->times, spread->count, 0);
    spread->pass = pass;
    spread->times[spread->count - 1] += time;
    spread->sum += time;
}

typedef struct {
    int passes;
    double time;
} Stalls;

// The passes in which it takes far longer than in the median one. This sorts the times.
static Stalls stalls_in(Spread spread, int passes) {
    sort_values(spread.times, spread.count);
    int middle = spread.count - (passes + 1) / 2;
    double usual = middle >= 0 && middle < spread.count ? spread.times[middle] : 0;
    double least = STALL * fmax(usual, spread.sum / MAX(1, passes) * LEAST_STALLED);
    Stalls stalls = {0};
    for (int i = spread.count - 1; i >= 0 && spread.times[i] > least; i--)
        stalls = (Stalls){.passes = stalls.passes + 1, .time = stalls.time + spread.times[i]};
    return STALL * stalls.passes <= passes && stalls.time >= LEAST_STALLED * spread.sum
               ? stalls
               : (Stalls){0};
}

// One group of places.
typedef struct {
    int group;
    int place; // the one with the most time
    int legs;
    Spread on_path, in_all;
    double held;    // for a wait, how long the host was seen in it
    double reached; // for a kernel, its time by its share of the SMs
    double at_most;
    int row; // from 1, or NONE
    Seen seen;
    bool lacks_passes; // some of its work cannot be put in one
} Tally;

typedef struct {
    const Baseline *baseline;
    const Places *places;
    Tally *tallies;
    double *times; // by place
    Spending *spending;
    int pass, rank; // of the operation that is being charged
} Accountant;

static Tally *tally_at(const Accountant *accountant, int place) {
    return &accountant->tallies[accountant->places->at[place].group];
}

static void charge(Accountant *accountant, int place, double time) {
    Tally *tally = tally_at(accountant, place);
    accountant->times[place] += time;
    if (tally->on_path.count == 0 || accountant->times[place] > accountant->times[tally->place])
        tally->place = place;
    spread_add(&tally->on_path, accountant->pass, time);
    tally->legs += time > 0;
    if (accountant->spending->ranks > 0)
        accountant->spending->on_path[spent_at(
            accountant->spending, accountant->places->at[place].group, accountant->rank)] += time;
}

static void charge_gap(Accountant *accountant, const OpPlaces *own, double time) {
    const GapPart *parts = accountant->places->parts;
    double whole = 0;
    for (int part = own->first_part; part < own[1].first_part; part++)
        whole += parts[part].time;
    for (int part = own->first_part; part < own[1].first_part && whole > 0; part++)
        charge(accountant, parts[part].place, time * parts[part].time / whole);
    if (whole == 0 && time > 0)
        charge(accountant, own->call, time);
}

static void charge_leg(Accountant *accountant, int op, LegKind leg, double time) {
    const OpPlaces *own = &accountant->places->of[op];
    const Trace *trace = accountant->places->trace;
    accountant->pass =
        MIN(accountant->pass, pass_holding(&accountant->baseline->passes, trace, op));
    accountant->rank = rank_at(trace, op);
    // The time that a free takes after its wait is its own.
    bool sets_up = actions[trace->plan.ops[op].action].sets_up;
    const int places[] = {[LEG_CALL] = own->call,
                          [LEG_HAND_OVER] = own->wait == NONE || sets_up ? own->call : own->wait,
                          [LEG_TO_DEVICE] = PLACE_TO_DEVICE,
                          [LEG_BETWEEN] = PLACE_BETWEEN,
                          [LEG_LATE] = own->late,
                          [LEG_WORK] = own->work};
    if (leg == LEG_GAP)
        charge_gap(accountant, own, time);
    else if (time > 0)
        charge(accountant, places[leg], time);
    if (own->wait != NONE && (leg == LEG_HAND_OVER || leg == LEG_CALL))
        charge(accountant, own->wait, 0);
}

// A loop's passes are those of one process's launches.
static bool is_in_a_pass(const Baseline *baseline, const Op *op) {
    const Plan *plan = &baseline->trace.plan;
    const int *starts = baseline->passes.count > 0 ? baseline->passes.starts : NULL;
    return !op->unseen && (!starts || stream_of(plan, op)->process ==
                                          stream_of(plan, &plan->ops[starts[0]])->process);
}

static void measure(const Accountant *accountant, int index, int pass) {
    const Places *places = accountant->places;
    const Trace *trace = places->trace;
    const Op *op = &trace->plan.ops[index];
    const OpPlaces *own = &places->of[index];
    for (int part = own->first_part; part < own[1].first_part; part++)
        spread_add(&tally_at(accountant, places->parts[part].place)->in_all, pass,
                   places->parts[part].time);
    spread_add(&tally_at(accountant, own->call)->in_all, pass, recorded_or(op->recorded.call, 0));
    spread_add(&tally_at(accountant, own->work)->in_all, pass,
               recorded_or(op->recorded.duration, 0));
    if (own->late != NONE)
        spread_add(&tally_at(accountant, own->late)->in_all, pass, op->recorded.late);
    if (own->wait != NONE)
        tally_at(accountant, own->wait)->held +=
            trace->times[index].returned - trace->times[index].called;
    tally_at(accountant, own->work)->seen |= op->seen;
    tally_at(accountant, own->work)->lacks_passes |= !is_in_a_pass(accountant->baseline, op);
    if (op->action == DO_KERNEL)
        tally_at(accountant, own->work)->reached +=
            op->recorded.duration * sms_reached(&accountant->baseline->machine.profile.device,
                                                work_of(&trace->plan, op)->grid);
}

// On the path or off it.
static void measure_all(const Accountant *accountant) {
    const Trace *trace = accountant->places->trace;
    for (int i = 0; i < trace->plan.op_count; i++)
        measure(accountant, i, pass_holding(&accountant->baseline->passes, trace, i));
}

static Cause cause_of(const Accountant *accountant, const Tally *tally) {
    return accountant->places->at[tally->place].cause;
}

static int compare(double a, double b, const Tally *left, const Tally *right) {
    return a != b ? (a < b) - (a > b) : left->group - right->group;
}

// A wait costs little on the path, but may be worth all the time for which it held the host.
static int most_promising_first(const void *left, const void *right) {
    const Tally *a = left;
    const Tally *b = right;
    return compare(fmax(a->on_path.sum, a->held), fmax(b->on_path.sum, b->held), a, b);
}

static int longest_first(const void *left, const void *right) {
    return compare(((const Tally *)left)->on_path.sum, ((const Tally *)right)->on_path.sum, left,
                   right);
}

static double worth_of(const Accountant *accountant, int group) {
    const Places *places = accountant->places;
    double *factors = NEW(double, places->count);
    for (int i = 0; i < places->count; i++)
        factors[i] = places->at[i].group != group;
    double after = replay_scaled(places, &accountant->baseline->machine, factors,
                                 rank_at_fault(accountant->spending, group));
    return isnan(after) ? NAN : fmax(0, accountant->baseline->time - after);
}

static void price(const Accountant *accountant, int count) {
    const Baseline *baseline = accountant->baseline;
    int replays = MAX(FEWEST_PRICED * (1 + (baseline->trace.ranks.count > 1)),
                      OPERATIONS_REPLAYED / MAX(1, baseline->trace.plan.op_count));
    int waits = MOST_WAITS_PRICED;
    int others = MOST_PRICED;
    qsort(accountant->tallies, (size_t)count, sizeof(Tally), most_promising_first);
    for (Tally *tally = accountant->tallies; tally < accountant->tallies + count; tally++) {
        bool is_priced = cause_of(accountant, tally) == CAUSE_WAIT
                             ? waits-- > 0
                             : tally->on_path.sum >= WORTH_PRICING * baseline->time && others-- > 0;
        tally->at_most = is_priced && replays-- > 0 ? worth_of(accountant, tally->group) : NAN;
    }
}

// What takes as long in every pass is no stall, though the path may meet it in only a few.
static void note_stalls(const Tally *tally, int passes, int ranks, PathRow *row) {
    Stalls stalls = stalls_in(tally->on_path, passes);
    if (stalls.passes == 0 || tally->lacks_passes ||
        stalls_in(tally->in_all, passes * ranks).passes == 0)
        return;
    row->stalled_passes = stalls.passes;
    row->stalled_percent = 100 * stalls.time / tally->on_path.sum;
}

// A library's line is named only where it has most of the time.
static int library_of(const Accountant *accountant, const Tally *tally) {
    const Places *places = accountant->places;
    int library = places->at[tally->place].library;
    double time = 0;
    for (int i = 0; i < places->count && library != NONE; i++)
        if (places->at[i].group == tally->group && places->at[i].library == library)
            time += accountant->times[i];
    return 2 * time >= tally->on_path.sum ? library : NONE;
}

static const PathRow blank_row = {.line = NONE,
                                  .library_line = NONE,
                                  .inner_line = NONE,
                                  .rank = NONE,
                                  .at_most = NAN,
                                  .stalled_passes = NONE,
                                  .stalled_percent = NAN,
                                  .sms_used = NAN};

static void name_lines(const Trace *trace, int own, int library, PathRow *row) {
    if (library != NONE) {
        const Site *site = &trace->sites[library];
        SET_TEXT(row->library_file, "%s", site->file);
        row->library_line = site->line > 0 ? site->line : NONE;
        row->is_opening = site->is_opening;
    }
    if (own != NONE) {
        const Site *site = &trace->sites[own];
        SET_TEXT(row->file, "%s", site->file);
        SET_TEXT(row->caller, "%s", site->function);
        row->line = site->line > 0 ? site->line : NONE;
        row->is_opening = site->is_opening;
    }
}

static void name_inner_line(const Accountant *accountant, const Tally *tally, PathRow *row) {
    const Places *places = accountant->places;
    double *times = NEW(double, places->trace->site_count);
    int busiest = NONE;
    for (int i = 0; i < places->count; i++) {
        int inner = places->at[i].group == tally->group
                        ? scope_of(places->trace, places->at[i].scope)->inner
                        : NONE;
        if (inner == NONE)
            continue;
        times[inner] += accountant->times[i];
        if (busiest == NONE || times[inner] > times[busiest])
            busiest = inner;
    }
    free(times);
    if (busiest == NONE || places->trace->sites[busiest].line <= 0)
        return;
    SET_TEXT(row->inner_file, "%s", places->trace->sites[busiest].file);
    row->inner_line = places->trace->sites[busiest].line;
}

// How many come there. Nothing is spent at a wait, which is taken to be on all.
static int ranks_at(const Accountant *accountant, const Tally *tally) {
    const Spending *spending = accountant->spending;
    int count = 0;
    for (int rank = 0; rank < spending->ranks; rank++)
        count += spending->in_all[spent_at(spending, tally->group, rank)] > 0;
    return count > 0 ? count : MAX(1, spending->ranks);
}

// In a job, for one rank.
static int count_of(const Accountant *accountant, const Tally *tally) {
    int ranks = ranks_at(accountant, tally);
    return tally->place <= PLACE_BETWEEN ? tally->legs
                                         : howmany(accountant->places->counts[tally->group], ranks);
}

static PathRow row_of(const Accountant *accountant, const Tally *tally) {
    const Places *places = accountant->places;
    const Place *place = &places->at[tally->place];
    PathRow row = blank_row;
    row.cause = place->cause;
    SET_TEXT(row.name, "%s%s", place->is_before ? BEFORE : "", place->name);
    name_lines(places->trace, place->site, library_of(accountant, tally), &row);
    if (place->range != NONE)
        SET_TEXT(row.range, "%s", places->trace->plan.names->at[place->range]);
    name_inner_line(accountant, tally, &row);
    for (int bit = 0; seen_names[bit]; bit++)
        if (tally->seen & 1 << bit)
            APPEND(row.seen, "%s%s", *row.seen ? " " : "", seen_names[bit]);
    row.count = count_of(accountant, tally);
    row.time = tally->on_path.sum;
    row.at_most = tally->at_most;
    int rank = rank_at_fault(accountant->spending, tally->group);
    row.rank = rank == NONE ? NONE : places->trace->ranks.at[rank].number;
    note_stalls(tally, accountant->baseline->passes.count, ranks_at(accountant, tally), &row);
    if (place->cause == CAUSE_KERNEL && tally->in_all.sum > 0)
        row.sms_used = 100 * tally->reached / tally->in_all.sum;
    return row;
}

// A wait has a row however small it is.
static void list_rows(const Accountant *accountant, int count, Account *account) {
    PathRow rests[CAUSE_COUNT];
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        rests[cause] = blank_row;
        rests[cause].cause = cause;
        SET_TEXT(rests[cause].name, OTHER_PLACES);
    }
    qsort(accountant->tallies, (size_t)count, sizeof(Tally), longest_first);
    int room[] = {ROWS_A_SORT, ROWS_A_SORT}; // for others, and for waits
    account->count = 0;
    for (Tally *tally = accountant->tallies; tally < accountant->tallies + count; tally++) {
        tally->row = NONE;
        Cause cause = cause_of(accountant, tally);
        bool is_wait = cause == CAUSE_WAIT;
        if (!isnan(tally->at_most) ||
            ((is_wait || tally->on_path.sum >= WORTH_A_ROW * accountant->baseline->time) &&
             room[is_wait]-- > 0)) {
            account->at[account->count++] = row_of(accountant, tally);
            tally->row = account->count;
            continue;
        }
        rests[cause].time += tally->on_path.sum;
        rests[cause].count += count_of(accountant, tally);
        rests[cause].gathered++;
    }
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (rests[cause].gathered > 0)
            account->at[account->count++] = rests[cause];
}

// By place. Free the list.
static PlaceShare *shares_of_places(const Accountant *accountant, int count) {
    const Places *places = accountant->places;
    PlaceShare *shares = NEW(PlaceShare, places->count);
    int *tallies = list_of_none(places->group_count);
    for (int i = 0; i < count; i++)
        tallies[accountant->tallies[i].group] = i;
    for (int i = 0; i < places->count; i++) {
        if (tallies[places->at[i].group] == NONE)
            continue;
        const Tally *tally = &accountant->tallies[tallies[places->at[i].group]];
        bool stands_for_wait = places->at[i].cause == CAUSE_WAIT && tally->place == i;
        shares[i] =
            (PlaceShare){.time = accountant->times[i],
                         .weight = fmax(accountant->times[i], stands_for_wait ? tally->at_most : 0),
                         .count = (double)places->at[i].count / ranks_at(accountant, tally),
                         .row = tally->row};
    }
    free(tallies);
    return shares;
}

void account_for(const Baseline *baseline, const Places *places, Spending *spending,
                 Account *account) {
    Accountant accountant = {.baseline = baseline,
                             .places = places,
                             .tallies = NEW(Tally, places->group_count),
                             .times = NEW(double, places->count),
                             .spending = spending,
                             .pass = MAX(0, baseline->passes.count - 1)};
    const Leg *legs = baseline->path.at;
    for (int i = 0; i < baseline->path.count; i++)
        charge_leg(&accountant, legs[i].op, legs[i].kind, legs[i].time);
    measure_all(&accountant);
    int count = 0;
    for (int group = 0; group < places->group_count; group++) {
        Tally tally = accountant.tallies[group];
        tally.group = group;
        if (tally.on_path.count > 0)
            accountant.tallies[count++] = tally;
        else
            free(tally.in_all.times);
    }
    price(&accountant, count);
    list_rows(&accountant, count, account);
    PlaceShare *shares = shares_of_places(&accountant, count);
    fold_stacks(places, shares, account);
    free(shares);
    for (int i = 0; i < count; i++) {
        free(accountant.tallies[i].on_path.times);
        free(accountant.tallies[i].in_all.times);
    }
    free(accountant.tallies);
    free(accountant.times);
}
