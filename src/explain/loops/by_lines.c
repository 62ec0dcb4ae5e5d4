// Finds a program's own loops in the stacks of its calls. Look at the outermost frame. Lines of it
// that come round three times or more are a loop, whose turns start at the earliest of them. Go
// into each other line, and look again. Where a line has nothing further in, the stacks say no
// more.
#include <string.h>

#include "base/alloc.h"
#include "explain/loops/turns.h"

#define MODULES_FILE "torch/nn/modules/module.py"

enum { ELSEWHERE = -2 }; // for a stack that does not go through the frame in question

// Calls in a row from one line of a frame.
typedef struct {
    int site; // NONE for those that have no line in that frame
    int first, end;
} Visit;

// All the visits to one line.
typedef struct {
    int count, first, last;
} Line;

// Calls in a row that share their frames down to `site`, which is NONE above the outermost.
typedef struct {
    Visit visit;
    Visit module; // the outermost call of a PyTorch module among those frames; or with no site
} Branch;

// The last answer of frame_within() for one stack, as many calls share it.
typedef struct {
    bool is_known;
    int site, within;
} Answer;

typedef struct {
    const Launches *launches;
    const Trace *trace;
    int *ops; // the calls of the thread that runs the user's code
    int count;
    Answer *answers;  // by stack
    Branch *branches; // that are still to be looked at
    int branch_count;
    LineLoops found;
} Search;

static int leader_of(const Trace *trace, int thread) {
    return trace->slices[thread].master ? trace->slices[thread].master - 1 : thread;
}

// The one that issues most of the work, by itself or through its helpers; or NONE.
static int main_thread(const Launches *launches) {
    const Trace *trace = launches->trace;
    int *counts = NEW(int, trace->plan.thread_count);
    int found = NONE;
    for (int i = 0; i < launches->count && found == NONE; i++) {
        int thread = leader_of(trace, trace->plan.ops[launches->ops[i]].thread);
        if (++counts[thread] >= MOST_OF_THE_WORK * launches->count)
            found = thread;
    }
    free(counts);
    return found;
}

static int stack_at(const Search *search, int call) {
    return search->trace->origins[search->ops[call]].stack;
}

// The stack's frame just within `site`. That is NONE if it has none with a line.
static int frame_within(const Site *sites, int stack, int site) {
    if (stack == site)
        return NONE;
    while (stack != NONE && sites[stack].caller - 1 != site)
        stack = sites[stack].caller - 1;
    if (stack == NONE)
        return ELSEWHERE;
    return sites[stack].line > 0 ? stack : NONE;
}

static int site_below(Search *search, int call, int site) {
    int stack = stack_at(search, call);
    Answer *answer = &search->answers[stack];
    if (!answer->is_known || answer->site != site)
        *answer = (Answer){true, site, frame_within(search->trace->sites, stack, site)};
    return answer->within;
}

// Free the list.
static Visit *visits_in(Search *search, Visit outer, int *count) {
    Visit *visits = NULL;
    for (int call = outer.first; call < outer.end; call++) {
        int site = site_below(search, call, outer.site);
        if (site == ELSEWHERE)
            continue;
        if (*count == 0 || visits[*count - 1].site != site)
            PUSH(visits, *count, ((Visit){.site = site, .first = call}));
        visits[*count - 1].end = call + 1;
    }
    return visits;
}

// By visit: all the visits to its line. Free the list.
static Line *lines_of(const Visit *visits, int count) {
    Ids sites = {0};
    Line *by_site = NEW(Line, count);
    Line *by_visit = NEW(Line, count);
    for (int i = 0; i < count; i++) {
        Line *line = &by_site[ids_add(&sites, (uint64_t)visits[i].site)];
        *line = (Line){.count = line->count + 1, .first = line->count ? line->first : i, .last = i};
    }
    for (int i = 0; i < count; i++)
        if (visits[i].site != NONE)
            by_visit[i] = by_site[ids_find(&sites, (uint64_t)visits[i].site)];
    ids_free(&sites);
    free(by_site);
    return by_visit;
}

static const OpTimes *times_at(const Search *search, int call) {
    return &search->trace->times[search->ops[call]];
}

static int launch_from(const Search *search, int call) {
    return call < search->count ? launch_at(search->launches, times_at(search, call)->called)
                                : search->launches->count;
}

static bool open_alike(const Search *search, const Visit *a, const Visit *b) {
    const Op *ops = search->trace->plan.ops;
    const Task *tasks = search->trace->plan.tasks;
    return stack_at(search, a->first) == stack_at(search, b->first) &&
           tasks[ops[search->ops[a->first]].task].name ==
               tasks[ops[search->ops[b->first]].task].name;
}

// A statement that runs over several lines can come to one of them twice. The second time it makes
// another call there, and goes on to another line.
static bool starts_a_turn(const Search *search, const Visit *visit, const Visit *first,
                          const Visit *end) {
    return visit->site == first->site && (open_alike(search, visit, first) ||
                                          (visit + 1 < end && visit[1].site == first[1].site));
}

// The part of the time before a call that samples show at later lines of the loop's frame. That is
// still the turn before.
static double time_at_later_lines(const Search *search, int call, int start_site) {
    const Trace *trace = search->trace;
    const Site *start = &trace->sites[start_site];
    HostSlices slices = trace->slices[trace->plan.ops[search->ops[call]].thread];
    Interval gap = {times_at(search, call - 1)->returned, times_at(search, call)->called};
    double time = 0;
    for (int i = MAX(0, slice_at(slices, gap.from));
         i < slices.count && slices.at[i].start < gap.to; i++) {
        int site = frame_within(trace->sites, scope_of(trace, slices.at[i].scope)->site,
                                start->caller - 1);
        Interval own = {slices.at[i].start, end_of_slice(slices, i)};
        if (site >= 0 && trace->sites[site].line > start->line)
            time += interval_length(interval_within(own, gap));
    }
    return time;
}

// A turn holds the host's work before its first call and after its last. The two outer turns have
// as much as their neighbours.
static void add_hosts_work(const Search *search, const int *calls, int site, Turns *turns) {
    double trail = 0;
    for (int i = 1; i < turns->count; i++) {
        trail = time_at_later_lines(search, calls[i], site);
        turns->named[i].from = times_at(search, calls[i] - 1)->returned + trail;
    }
    double lead = times_at(search, calls[1])->called - turns->named[1].from;
    double free_from = calls[0] > 0 ? times_at(search, calls[0] - 1)->returned : 0;
    turns->named[0].from = fmax(free_from, times_at(search, calls[0])->called - lead);
    int next = calls[turns->count];
    double free_until = next < search->count ? times_at(search, next)->called : INFINITY;
    turns->named[turns->count - 1].to =
        fmin(free_until, times_at(search, next - 1)->returned + trail);
}

// A loop that is left at its head ends with a turn that launches next to nothing.
static bool ends_with_a_stub(const Turns *turns) {
    int fewest = INT32_MAX;
    for (int i = 1; i < turns->count; i++)
        fewest = MIN(fewest, turns->starts[i] - turns->starts[i - 1]);
    return 2 * (turns->starts[turns->count] - turns->starts[turns->count - 1]) < fewest;
}

// A framework's line, such as a decorator's, only leads to the one that the turn starts with.
static int line_to_name(const Search *search, const Visit *visit) {
    const Site *sites = search->trace->sites;
    int named = visit->site;
    for (int at = stack_at(search, visit->first);
         at != visit->site && sites[visit->site].authorship == OF_THE_FRAMEWORK;
         at = sites[at].caller - 1)
        if (sites[at].authorship != OF_THE_FRAMEWORK && sites[at].line > 0)
            named = at;
    return named;
}

// That of the first kernel from this call on, or NONE.
static int stream_from(const Search *search, int call, int end) {
    const Op *ops = search->trace->plan.ops;
    while (call < end && ops[search->ops[call]].action != DO_KERNEL)
        call++;
    return call < end ? ops[search->ops[call]].stream : NONE;
}

// A loop over streams within another loop shows as one loop, since the outer has no line of its
// own. The turns that go once round the streams are then joined. Two streams in turn are only two
// buffers. Gives how many turns are left.
static int join_rounds_of_streams(const Search *search, int *calls, int count) {
    int first = stream_from(search, calls[0], calls[1]);
    int round = 1;
    while (round < count && stream_from(search, calls[round], calls[round + 1]) != first)
        round++;
    if (first == NONE || round < FEWEST_TURNS || count / round < FEWEST_TURNS)
        return count;
    for (int i = 0; i < count; i++)
        if ((stream_from(search, calls[i], calls[i + 1]) == first) != (i % round == 0))
            return count;
    for (int i = 0; i * round <= count; i++)
        calls[i] = calls[(size_t)i * round];
    return count / round;
}

// Those that start at the line of `first`. Their count is 0 if they are too few.
static Turns turns_at(const Search *search, const Visit *first, const Visit *end) {
    int *calls = NEW(int, end - first + 1);
    Turns turns = {.starts = NEW(int, end - first + 1),
                   .named = NEW(Interval, end - first),
                   .site = line_to_name(search, first) + 1};
    for (const Visit *visit = first; visit < end; visit++)
        if (starts_a_turn(search, visit, first, end))
            calls[turns.count++] = visit->first;
    calls[turns.count] = end[-1].end;
    turns.count = join_rounds_of_streams(search, calls, turns.count);
    for (int i = 0; i <= turns.count; i++)
        turns.starts[i] = launch_from(search, calls[i]);
    turns.count -= ends_with_a_stub(&turns);
    turns.held = turns.starts[turns.count] - turns.starts[0];
    if (turns.count >= FEWEST_TURNS && turns.held > 0) {
        turns.step = turns.held / turns.count;
        add_hosts_work(search, calls, first->site, &turns);
    } else {
        turns_free(&turns);
    }
    free(calls);
    return turns;
}

// Over how many calls a line comes round, or 0 if it does not.
static int reach_of(const Visit *visits, Line line) {
    return line.count < FEWEST_TURNS ? 0 : visits[line.last].first - visits[line.first].first;
}

// A line that calls CUDA only in the first few turns, as to allocate, starts no turn.
static Turns loop_among(const Search *search, const Visit *visits, const Line *lines, int first,
                        int end) {
    int widest = 0;
    for (int i = first; i < end; i++)
        widest = MAX(widest, reach_of(visits, lines[i]));
    Turns turns = {0};
    for (int i = first; i < end && turns.count == 0; i++)
        if (lines[i].first == i && reach_of(visits, lines[i]) >= MOST_OF_THE_WORK * widest)
            turns = turns_at(search, &visits[i], &visits[end]);
    return turns;
}

// After the last visit to any line that comes round among these.
static int end_of_loop(const Line *lines, int first) {
    int last = lines[first].last;
    for (int i = first; i < last; i++)
        if (lines[i].count >= FEWEST_TURNS)
            last = MAX(last, lines[i].last);
    return last + 1;
}

static void leave_to_launches(Search *search, int first, int end) {
    Stretch stretch = {launch_from(search, first), launch_from(search, end)};
    if (stretch.end - stretch.first >= FEWEST_TURNS)
        PUSH(search->found.unread, search->found.unread_count, stretch);
}

static bool calls_a_module(const Trace *trace, int site) {
    return site != NONE && strcmp(trace->sites[site].file, MODULES_FILE) == 0 &&
           strcmp(without_class(trace->sites[site].function), "_call_impl") == 0;
}

// What one line of a module calls again and again is a network's layers. If that is all that the
// module does, as in a Sequential, only the launches can show whether the module itself came round.
static void go_into(Search *search, Branch outer, Visit visit) {
    Branch branch = {.visit = visit, .module = outer.module};
    if (calls_a_module(search->trace, visit.site))
        branch.module = visit;
    bool is_layer = branch.module.site == visit.site && outer.module.site != NONE;
    bool is_whole_module = visit.first == outer.module.first && visit.end == outer.module.end;
    if (visit.site == NONE || (is_layer && is_whole_module))
        leave_to_launches(search, visit.first, visit.end);
    else if (!is_layer && visit.end - visit.first >= FEWEST_TURNS)
        PUSH(search->branches, search->branch_count, branch);
}

// Steps in a row from one line are one visit. So where a log comes after the first step, and then
// only now and then, it cuts them into turns of which the first is short.
static bool only_logs_cut(const Search *search, const Turns *turns, const Visit *first,
                          const Visit *end) {
    int longest = 0;
    for (int i = 0; i < turns->count; i++)
        longest = MAX(longest, turns->starts[i + 1] - turns->starts[i]);
    int steps = 0;
    for (const Visit *visit = first; visit < end; visit++)
        if (visit->site == first->site)
            steps += launch_from(search, visit->end) - launch_from(search, visit->first);
    return 2 * (turns->starts[1] - turns->starts[0]) < longest &&
           steps >= ALL_BUT_A_LOG * turns->held;
}

static void look_at(Search *search, Branch branch) {
    int count = 0;
    Visit *visits = visits_in(search, branch.visit, &count);
    Line *lines = lines_of(visits, count);
    for (int first = 0, end = 1; first < count; first = end++) {
        if (lines[first].count < FEWEST_TURNS) {
            go_into(search, branch, visits[first]);
            continue;
        }
        end = end_of_loop(lines, first);
        Turns turns = loop_among(search, visits, lines, first, end);
        Visit all = {visits[first].site, visits[first].first, visits[end - 1].end};
        if (turns.count == 0) {
            leave_to_launches(search, all.first, all.end);
        } else if (only_logs_cut(search, &turns, &visits[first], &visits[end])) {
            turns_free(&turns);
            go_into(search, branch, all);
        } else {
            PUSH(search->found.loops.at, search->found.loops.count, turns);
        }
    }
    free(visits);
    free(lines);
}

LineLoops loops_of_lines(const Launches *launches) {
    const Trace *trace = launches->trace;
    int thread = trace_has_every_stack(trace) ? main_thread(launches) : NONE;
    Search search = {.launches = launches,
                     .trace = trace,
                     .ops = NEW(int, trace->plan.op_count),
                     .answers = NEW(Answer, trace->site_count)};
    for (int i = 0; i < trace->plan.op_count; i++)
        if (trace->plan.ops[i].thread == thread && trace->origins[i].stack != NONE)
            search.ops[search.count++] = i;
    Visit all = {.site = NONE, .end = search.count};
    if (search.count > 0)
        look_at(&search, (Branch){.visit = all, .module = all});
    else
        PUSH(search.found.unread, search.found.unread_count, ((Stretch){0, launches->count}));
    while (search.branch_count > 0)
        look_at(&search, search.branches[--search.branch_count]);
    free(search.ops);
    free(search.answers);
    free(search.branches);
    return search.found;
}
