#include "recording/trace/scopes.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "recording/trace/builder.h"

#define BACKWARD "autograd::engine"
#define MODULE "nn.Module: " // and its class, with a number

// A range that a thread is in.
typedef struct {
    int64_t end;
    int scope;
} Level;

typedef struct {
    Level *levels;         // outermost first
    int depth, most;       // the second is the deepest so far
    int operators, frames; // entered since its last call
    HostSlices slices;
} Thread;

// What a site's function is, once it has been looked at.
typedef struct {
    bool is_known, blocks;
    int name, name_in_path;
} Function;

typedef struct {
    Builder *builder;
    Function *functions; // by site
    Names *names;
    Ids scope_ids;
    Thread *threads;
    Thread **callers; // by process: the latest to call CUDA outside the backward pass; or NULL
} Walk;

const char *operator_name(const char *range) {
    const char *lead = strstr(range, "evaluate_function: ");
    return lead ? strchr(lead, ' ') + 1 : range;
}

int slice_at(HostSlices slices, double time) {
    int after = 0;
    for (int end = slices.count; after < end;) {
        int middle = (after + end) / 2;
        if (slices.at[middle].start <= time)
            after = middle + 1;
        else
            end = middle;
    }
    return after - 1;
}

double end_of_slice(HostSlices slices, int slice) {
    return slice + 1 < slices.count ? slices.at[slice + 1].start : INFINITY;
}

// NULL for one that makes no CUDA call.
static Thread *thread_of(const Walk *walk, const Record *record) {
    int index = ids_find(&walk->builder->threads, owner_of(record));
    return index == NONE ? NULL : &walk->threads[index];
}

static int innermost(const Thread *thread) {
    return thread->depth > 0 ? thread->levels[thread->depth - 1].scope : NONE;
}

static void begin_slice(const Walk *walk, Thread *thread, int64_t time) {
    HostSlices *slices = &thread->slices;
    HostSlice last =
        slices->count > 0 ? slices->at[slices->count - 1] : (HostSlice){-INFINITY, NONE};
    HostSlice next = {.start = fmax(last.start, time_of(walk->builder, time)),
                      .scope = innermost(thread)};
    if (next.scope != last.scope)
        PUSH(slices->at, slices->count, next);
}

static void leave_until(const Walk *walk, Thread *thread, int64_t time) {
    while (thread->depth > 0 && thread->levels[thread->depth - 1].end <= time)
        begin_slice(walk, thread, thread->levels[--thread->depth].end);
}

// Python's profiler names these "<built-in function sleep>" or "<built-in method acquire of
// _thread.lock object>". The lists have a space on each side of every word.
static bool blocks(const char *function) {
    static const char functions[] = " sleep select read write open fsync flock waitpid system ";
    static const char methods[] =
        " acquire __enter__ join get poll accept connect recv recv_into recvfrom"
        " send sendall read readinto readline write flush ";
    static const char types[] = " _thread _queue _multiprocessing select socket _socket _ssl _io ";
    char word[24];
    char type[24];
    if (sscanf(function, "<built-in function %23[a-z_]", word) == 1)
        return strstr(functions, label(" %s ", word).text);
    return sscanf(function, "<built-in method %23[a-z_] of %23[a-z_]", word, type) == 2 &&
           strstr(methods, label(" %s ", word).text) && strstr(types, label(" %s ", type).text) &&
           !strstr(function, "StringIO") && !strstr(function, "BytesIO");
}

// A built-in goes by the name that Python code has for it, such as sleep or lock.acquire.
static int name_function(Names *names, const char *function) {
    char word[24];
    char type[64];
    if (sscanf(function, "<built-in method %23s of %63s", word, type) == 2)
        return names_add(
            names,
            label("%.23s.%s", strrchr(type, '.') ? strrchr(type, '.') + 1 : type, word).text);
    return names_add(names,
                     sscanf(function, "<built-in function %23[^>]", word) == 1 ? word : function);
}

// Without what PyTorch puts before a module's name or a backward operator's.
static int plain_name(Names *names, int name) {
    const char *text = names->at[name];
    return starts_with(text, MODULE) ? names_add(names, text + strlen(MODULE))
                                     : names_add(names, operator_name(text));
}

// The call tree gets no range that lies within an operator, nor the profiler's own steps. Ranges of
// several names can be one place in it.
static void enter_range(const Walk *walk, Scope *scope, int outer, int name, int place) {
    scope->name = name;
    scope->outer = outer;
    if (scope->in_operator)
        return;
    scope->range = place;
    if (!range_is_called(walk->names->at[place], "ProfilerStep"))
        scope->call_path = call_path_to_name(&walk->builder->trace, scope->call_path,
                                             plain_name(walk->names, place));
}

// Block_0 and Block_1 are one place, though a what-if can still tell them apart.
static void enter_module(const Walk *walk, Scope *scope, int outer, int name) {
    const char *text = walk->names->at[name];
    char *stem = new_text("%.*s", (int)stem_length(text), text);
    enter_range(walk, scope, outer, name, names_add(walk->names, stem));
    free(stem);
    if (scope->network == NONE)
        scope->network = name;
    else
        scope->layer = (uint32_t)key_of_bytes(&(uint32_t[]){scope->layer, (uint32_t)name},
                                              2 * sizeof(uint32_t));
}

// A range can hold a module's path, as FSDP's "pre_forward (block.14.layer.0)" does. Gives the name
// with a * for each index in such a path.
static int without_indices(Names *names, int name) {
    if (!strchr(names->at[name], '.'))
        return name;
    char *text = new_text("%s", names->at[name]);
    for (char *dot = strchr(text + 1, '.'); dot; dot = strchr(dot + 1, '.')) {
        const char *after = dot + 1 + strspn(dot + 1, "0123456789");
        bool is_index =
            after > dot + 1 && !isdigit((unsigned char)dot[-1]) && (*after == '.' || *after == ')');
        if (is_index) {
            dot[1] = '*';
            memmove(dot + 2, after, strlen(after) + 1);
        }
    }
    int place = names_add(names, text);
    free(text);
    return place;
}

// The outermost operator is the one that the user wrote: aten::item, and not the
// aten::_local_scalar_dense within it. Older profiles call the user's ranges operators too, but
// only a real one has a namespace.
static void enter_named(const Walk *walk, Scope *scope, int outer, const Record *range,
                        bool issues) {
    int name = walk->builder->stems[range->name];
    const char *text = walk->names->at[name];
    bool is_operator = range->variety == RANGE_OPERATOR && strstr(text, "::");
    // Such as aten::empty, which is part of the dispatch. A long one may be converting on the CPU.
    if (is_operator && !issues && scope->in_operator && scope->doing == DOING_DISPATCH &&
        ns_to_us(range->end - range->start) < LEAST_OWN_WORK_US)
        return;
    enter_range(walk, scope, outer, name, without_indices(walk->names, name));
    scope->in_operator |= is_operator;
    scope->in_backward |= starts_with(text, BACKWARD);
    if (issues) {
        scope->doing = scope->in_operator ? DOING_DISPATCH : DOING_UNKNOWN;
        return;
    }
    if (scope->title == NONE || !is_operator)
        scope->title = name;
    if (strstr(text, WORKERS_LOADER))
        scope->doing = DOING_BLOCKED;
    else if (range->variety == RANGE_NAMED)
        scope->doing = DOING_OWN_WORK;
    else if (scope->doing != DOING_OWN_WORK && scope->doing != DOING_HELPER)
        scope->doing = DOING_UNKNOWN;
}

// An operator's stack comes within the operator, but the line that it gives is its caller's.
static int path_with_stack(Trace *trace, const Scope *scope, int site, int name) {
    bool is_known = site == scope->site || site == scope->library;
    if (is_known || scope->call_path == NONE || scope->name != scope->range)
        return scope->call_path;
    CallPath last = trace->call_paths[scope->call_path];
    return last.name == NONE
               ? scope->call_path
               : call_path_to_name(trace, call_path_to_site(trace, last.caller, site, name),
                                   last.name);
}

// A ProfilerStep's stack is where the profiler's step() was called, and not where its work is.
static bool is_stack_of_a_step(const Walk *walk, const Scope *scope, const Site *site) {
    return !site->is_opening && scope->name != NONE &&
           range_is_called(walk->names->at[scope->name], "ProfilerStep");
}

static void enter_frame(const Walk *walk, Scope *scope, int outer, int index, bool issues) {
    Trace *trace = &walk->builder->trace;
    const Site *site = &trace->sites[index];
    if (is_stack_of_a_step(walk, scope, site))
        return;
    bool is_users = site->authorship == OF_THE_USER;
    Function *function = &walk->functions[index];
    if (!function->is_known)
        *function = (Function){.is_known = true,
                               .blocks = blocks(site->function),
                               .name = name_function(walk->names, site->function),
                               .name_in_path = name_in_call_path(site, walk->names)};
    bool is_module = starts_with(site->function, MODULE);
    if (!site->is_opening)
        scope->call_path = path_with_stack(trace, scope, index, function->name_in_path);
    else if (!is_module)
        scope->call_path =
            call_path_to_site(trace, scope->call_path, index, function->name_in_path);
    if (site->authorship != OF_THE_FRAMEWORK) {
        scope->site = is_users ? index : scope->site;
        scope->library = is_users ? NONE : index;
    }
    if (!site->is_opening) // it is only an operator's stack, and has no time of its own
        return;
    if (is_module)
        enter_module(walk, scope, outer, function->name);
    if (issues) {
        scope->doing = site->authorship == OF_THE_FRAMEWORK ? DOING_DISPATCH : DOING_UNKNOWN;
        return;
    }
    if (function->blocks)
        scope->doing = DOING_BLOCKED;
    else if (is_users || scope->doing == DOING_BLOCKED)
        scope->doing = DOING_OWN_WORK;
    else if (site->authorship == OF_A_LIBRARY && scope->doing != DOING_OWN_WORK)
        scope->doing = DOING_HELPER;
    else if (scope->title == NONE)
        scope->doing = DOING_UNKNOWN;
    if (scope->title == NONE || scope->doing == DOING_BLOCKED)
        scope->title = function->name;
}

static void keep_run(const Walk *walk, const Record *frame, int site) {
    Trace *trace = &walk->builder->trace;
    if (trace->sites[site].authorship != OF_THE_USER || !trace->sites[site].is_opening)
        return;
    Interval when = {time_of(walk->builder, frame->start), time_of(walk->builder, frame->end)};
    PUSH(trace->runs, trace->run_count, ((Range){when, .name = site, .process = frame->process}));
}

// PyTorch's backward pass has a thread of its own, with none of the user's frames. The thread that
// called CUDA before it is still in the function that called backward().
static Scope outermost_scope(const Walk *walk, const Record *range) {
    Scope scope = *scope_of(&walk->builder->trace, NONE);
    Thread *caller = walk->callers[range->process];
    if (caller && record_is_named(range) && starts_with(walk->names->at[range->name], BACKWARD)) {
        leave_until(walk, caller, range->start);
        scope.site = scope_of(&walk->builder->trace, innermost(caller))->site;
        scope.call_path = scope_of(&walk->builder->trace, innermost(caller))->call_path;
    }
    return scope;
}

// A named range opens in a function such as __enter__, which returns long before the range ends.
static int scope_around(const Thread *thread, const Record *range) {
    int depth = thread->depth;
    int64_t middle = range->start + (range->end - range->start) / 2;
    while (range->variety == RANGE_NAMED && depth > 0 && thread->levels[depth - 1].end < middle)
        depth--;
    return depth > 0 ? thread->levels[depth - 1].scope : NONE;
}

static void enter(Walk *walk, const Record *range, bool issues) {
    Trace *trace = &walk->builder->trace;
    Thread *thread = thread_of(walk, range);
    if (!thread)
        return;
    leave_until(walk, thread, range->start);
    int outer = scope_around(thread, range);
    Scope scope = outer == NONE ? outermost_scope(walk, range) : trace->scopes[outer];
    scope.title = issues ? NONE : scope.title;
    int site = site_in(walk->builder, range);
    if (range->variety != RANGE_FRAME) {
        enter_named(walk, &scope, outer, range, issues);
    } else if (site != NONE) {
        enter_frame(walk, &scope, outer, site, issues);
        if (issues)
            keep_run(walk, range, site);
    }
    Level level = {.end = range->end,
                   .scope = ids_add(&walk->scope_ids, key_of_bytes(&scope, sizeof scope))};
    if (level.scope == trace->scope_count)
        PUSH(trace->scopes, trace->scope_count, scope);
    thread->operators += range->variety != RANGE_FRAME;
    thread->frames += range->variety == RANGE_FRAME;
    if (thread->depth == thread->most)
        PUSH(thread->levels, thread->most, level);
    thread->levels[thread->depth++] = level;
    begin_slice(walk, thread, range->start);
}

static Origin origin_of(const Walk *walk, const Record *call) {
    Thread *thread = thread_of(walk, call);
    leave_until(walk, thread, call->start);
    Origin origin = {.site = site_in(walk->builder, call),
                     .scope = innermost(thread),
                     .operators = (uint16_t)MIN(thread->operators, UINT16_MAX),
                     .frames = (uint16_t)MIN(thread->frames, UINT16_MAX)};
    const Scope *scope = scope_of(&walk->builder->trace, origin.scope);
    if (origin.site == NONE)
        origin.site = scope->site == NONE ? scope->library : scope->site;
    thread->operators = thread->frames = 0;
    if (!scope->in_backward)
        walk->callers[call->process] = thread;
    return origin;
}

// By range: whether its thread issues work within it.
static bool *find_issuers(const Walk *walk, const bool *calls_issue) {
    const Recording *recording = walk->builder->recording;
    bool *issues = NEW(bool, recording->ranges.count);
    int *next = list_of_none(walk->builder->threads.count); // each thread's next call that does
    for (int i = recording->ranges.count - 1, call = recording->calls.count - 1; i >= 0; i--) {
        const Record *range = &recording->ranges.at[i];
        for (; call >= 0 && recording->calls.at[call].start >= range->start; call--)
            if (calls_issue[call])
                next[thread_of(walk, &recording->calls.at[call]) - walk->threads] = call;
        const Thread *thread = thread_of(walk, range);
        int first = thread ? next[thread - walk->threads] : NONE;
        issues[i] = first != NONE && recording->calls.at[first].start < range->end;
    }
    free(next);
    return issues;
}

// Ranges that are numbered, as "step 7" is among others, go by their stem. Free the list.
static int *find_stems(const Recording *recording, Names *names) {
    int count = names->count;
    int *uses = NEW(int, count);
    int *stems = NEW(int, count);
    int *members = NEW(int, 2 * (size_t)count); // by stem
    for (int i = 0; i < recording->ranges.count; i++)
        if (recording->ranges.at[i].variety == RANGE_NAMED)
            uses[recording->ranges.at[i].name]++;
    for (int name = 0; name < count; name++) {
        bool is_unique = uses[name] > 0 && uses[name] <= MAX(1, recording->processes);
        size_t length = is_unique ? stem_length(names->at[name]) : 0;
        char *stem = length > 0 ? new_text("%.*s", (int)length, names->at[name]) : NULL;
        stems[name] = stem ? names_add(names, stem) : name;
        members[stems[name]] += 1 + (stem && strcmp(stem, "ProfilerStep") == 0);
        free(stem);
    }
    for (int name = 0; name < count; name++)
        if (members[stems[name]] == 1)
            stems[name] = name;
    free(members);
    free(uses);
    return stems;
}

Origin *origins_of_calls(Builder *builder, const bool *calls_issue) {
    Recording *recording = builder->recording;
    Walk walk = {.builder = builder,
                 .functions = NEW(Function, builder->trace.site_count),
                 .callers = NEW(Thread *, recording->processes),
                 .names = &recording->names};
    builder->stems = find_stems(recording, &recording->names);
    for (int i = 0; i < recording->calls.count; i++)
        ids_add(&builder->threads, owner_of(&recording->calls.at[i]));
    walk.threads = NEW(Thread, builder->threads.count);
    bool *issues = find_issuers(&walk, calls_issue);
    Origin *origins = NEW(Origin, recording->calls.count);
    for (int i = 0, next = 0; i <= recording->calls.count; i++) {
        int64_t until = i < recording->calls.count ? recording->calls.at[i].start : INT64_MAX;
        for (; next < recording->ranges.count && recording->ranges.at[next].start <= until; next++)
            enter(&walk, &recording->ranges.at[next], issues[next]);
        if (i < recording->calls.count)
            origins[i] = origin_of(&walk, &recording->calls.at[i]);
    }
    builder->trace.slices = NEW(HostSlices, builder->threads.count);
    for (int i = 0; i < builder->threads.count; i++) {
        leave_until(&walk, &walk.threads[i], INT64_MAX);
        builder->trace.slices[i] = walk.threads[i].slices;
        free(walk.threads[i].levels);
    }
    free(walk.threads);
    free(walk.callers);
    free(walk.functions);
    free(issues);
    ids_free(&walk.scope_ids);
    return origins;
}
