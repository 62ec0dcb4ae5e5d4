// Every moment of a replay came when it did because of one earlier moment. Following those reasons
// back from the end gives the critical path.
#include "base/alloc.h"
#include "model/simulation.h"

static double time_of(const Simulation *sim, int moment) {
    return moment == NONE ? 0 : sim->schedule.entries[moment].time;
}

static int last_moment(const Simulation *sim, double end) {
    for (int op = sim->plan->op_count - 1; op >= 0; op--)
        if (sim->times[op].returned == end || sim->times[op].end == end)
            return moment(op, sim->times[op].returned == end ? RETURNED : ENDED);
    return NONE;
}

// The device's engines end work by their own clocks, and not as the schedule's reasons say.
static int reason_for(const Simulation *sim, int at) {
    int op = at / STAGE_COUNT;
    if (at % STAGE_COUNT != ENDED)
        return sim->schedule.reasons[at];
    const Op *own = &sim->plan->ops[op];
    if (op_collective(sim->plan, own) != NONE && !own->leaves_early)
        return moment(sim->collectives[own->slot].last, OFFERED);
    if (sim->behind[op] != NONE)
        return moment(sim->behind[op], ENDED);
    return moment(op, own->action == DO_KERNEL ? OFFERED : DISPATCHED);
}

static void add_leg(Legs *path, int op, LegKind kind, double time) {
    PUSH(path->at, path->count, ((Leg){.op = (unsigned)op, .kind = kind, .time = (float)time}));
}

static void add_dispatch(Legs *path, const Simulation *sim, int op, int reason, double time) {
    bool follows_call = reason == NONE || reason == moment(op, CALLED);
    double call = follows_call ? fmin(time, sim->issuing[op]) : 0;
    double late = fmin(time - call, sim->plan->ops[op].recorded.late);
    if (late > 0)
        add_leg(path, op, LEG_LATE, late);
    add_leg(path, op, follows_call ? LEG_TO_DEVICE : LEG_BETWEEN, time - call - late);
    if (follows_call)
        add_leg(path, op, LEG_CALL, call);
}

// A pageable upload's call lasts while its bytes are staged, which is the copy's time.
static LegKind leg_to_return(int op, int reason) {
    if (reason == NONE || reason == moment(op, CALLED))
        return LEG_CALL;
    return reason == moment(op, DISPATCHED) ? LEG_WORK : LEG_HAND_OVER;
}

Legs walk_path(const Simulation *sim) {
    Legs path = {.end = plan_end(sim->plan, sim->times)};
    for (int at = last_moment(sim, path.end), reason = NONE; at != NONE && time_of(sim, at) > 0;
         at = reason) {
        reason = reason_for(sim, at);
        int op = at / STAGE_COUNT;
        double time = time_of(sim, at) - time_of(sim, reason);
        switch ((Stage)(at % STAGE_COUNT)) {
        case CALLED:
            add_leg(&path, op, LEG_GAP, time);
            break;
        case RETURNED:
            add_leg(&path, op, leg_to_return(op, reason), time);
            break;
        case DISPATCHED:
            add_dispatch(&path, sim, op, reason, time);
            break;
        default:
            add_leg(&path, op, at % STAGE_COUNT == OFFERED ? LEG_BETWEEN : LEG_WORK, time);
        }
    }
    return path;
}
