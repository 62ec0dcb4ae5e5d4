// The account puts all the time between two calls down to places. A fix for the host's own work
// selects some of those, so it can take out no more than the account shows there.
#include <string.h>

#include "base/alloc.h"
#include "explain/fixes/fix.h"

static bool is_within(const Trace *trace, int scope, const char *sign) {
    for (; scope != NONE; scope = scope_of(trace, scope)->outer) {
        int name = scope_of(trace, scope)->name;
        if (name != NONE && strstr(trace->plan.names->at[name], sign))
            return true;
    }
    return false;
}

static HostKinds kind_in_loader(const Trace *trace, const Place *place) {
    if (!is_within(trace, place->scope, DATA_LOADER))
        return 0;
    if (strcmp(place->name, LOADERS_WORKERS) == 0 || is_within(trace, place->scope, WORKERS_LOADER))
        return HOST_AWAITING_BATCH;
    return scope_of(trace, place->scope)->takes_batch ? HOST_TAKING_BATCH : HOST_LOADING;
}

static HostKinds kind_by_name(const Place *place) {
    static const struct {
        const char *name;
        HostKinds kind;
    } named[] = {{ASLEEP, HOST_ASLEEP},
                 {ON_A_LOCK, HOST_LOCKED_OUT},
                 {ON_THE_GIL, HOST_AWAITING_GIL},
                 {COLLECTING, HOST_COLLECTING},
                 {LOADERS_WORKERS, HOST_AWAITING_BATCH}};
    for (int i = 0; i < COUNT_OF(named); i++)
        if (strcmp(place->name, named[i].name) == 0)
            return named[i].kind;
    return HOST_WORKING;
}

// Only the places that are asked about are looked at, and each of them once.
static HostKinds kinds_of(const Edit *edit, int index) {
    const Place *place = &edit->places->at[index];
    if (!edit->host_kinds[index] && (place->cause == CAUSE_HOST || place->cause == CAUSE_BLOCKED))
        edit->host_kinds[index] = kind_by_name(place) | kind_in_loader(edit->trace, place);
    return edit->host_kinds[index];
}

HostPart host_parts(const Edit *edit, int op, HostKinds kinds) {
    const OpPlaces *own = &edit->places_of_ops[edit->plan.ops[op].origin];
    return (HostPart){
        .edit = edit, .op = op, .kinds = kinds, .next = own->first_part, .end = own[1].first_part};
}

bool next_host_part(HostPart *part) {
    const Edit *edit = part->edit;
    while (part->next < part->end) {
        GapPart found = edit->places->parts[part->next++];
        part->place = &edit->places->at[found.place];
        part->time = fminf(found.time, edit->plan.ops[part->op].recorded.gap);
        if (kinds_of(edit, found.place) & part->kinds)
            return true;
    }
    return false;
}

double host_time(const Edit *edit, int op, HostKinds kinds) {
    double time = 0;
    for (HostPart part = host_parts(edit, op, kinds); next_host_part(&part);)
        time += part.time;
    return time;
}

double take_host_part(Edit *edit, HostPart part) {
    add_own_work(&edit->plan.ops[part.op], (float)-part.time);
    edit->blames_gaps = true;
    edit->taken[part.place - edit->places->at] += part.time;
    return part.time;
}

double take_host_time(Edit *edit, int op, HostKinds kinds) {
    double time = 0;
    for (HostPart part = host_parts(edit, op, kinds); next_host_part(&part);)
        time += take_host_part(edit, part);
    return time;
}
