// The account as folded stacks: each place on the path, under the frames and ranges that lead to
// it.
#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/printable.h"
#include "explain/account.h"

enum { DEEPEST = 9, LONGEST_NAME_KEPT = 80 }; // so that the last frame always fits

static void add_frame(Stack *stack, const char *lead, const char *name, const char *tail) {
    APPEND(stack->frames, "%s", *stack->frames ? ";" : "");
    char *added = stack->frames + strlen(stack->frames);
    APPEND(stack->frames, "%s%.*s%s", lead,
           (int)whole_letters(name, LONGEST_NAME_KEPT - strlen(tail)), name, tail);
    while ((added = strchr(added, ';')))
        *added = ',';
}

// Of a deeper one, the innermost frames.
static void add_call_path(Stack *stack, const Trace *trace, int path) {
    const Site *sites[DEEPEST];
    int count = 0;
    for (; path != NONE && count < DEEPEST; path = trace->call_paths[path].caller)
        if (trace->call_paths[path].site != NONE)
            sites[count++] = &trace->sites[trace->call_paths[path].site];
    if (path != NONE)
        add_frame(stack, "", "...", "");
    while (count-- > 0)
        add_frame(stack, "", sites[count]->function,
                  sites[count]->line > 0
                      ? label(" (%.32s:%d)", basename(sites[count]->file), sites[count]->line).text
                      : "");
}

// With no stacks, the ranges that the program named are its call tree.
static void add_ranges(Stack *stack, const Trace *trace, const Place *place) {
    int names[DEEPEST];
    int count = 0;
    for (const Scope *scope = scope_of(trace, place->scope); scope->name != NONE && count < DEEPEST;
         scope = scope_of(trace, scope->outer))
        if (!scope->in_operator && scope->name != place->range)
            names[count++] = scope->name;
    while (count-- > 0)
        add_frame(stack, "", trace->plan.names->at[names[count]], "");
}

static Stack stack_of(const Trace *trace, const Place *place) {
    Stack stack = {.cause = place->cause};
    if (place->call_path != NONE)
        add_call_path(&stack, trace, place->call_path);
    else
        add_ranges(&stack, trace, place);
    const char *range = place->range == NONE ? "" : trace->plan.names->at[place->range];
    // Any other range lies somewhere among the frames, and not beneath them.
    if (place->call_path != NONE && !scope_of(trace, place->scope)->in_operator &&
        trace->recorder == BY_STREAMLAB)
        range = "";
    if (*range)
        add_frame(&stack, "", operator_name(range), "");
    if (*range && strcmp(range, place->name) == 0) {
        add_frame(&stack, "", cause_names[place->cause], "");
        return stack;
    }
    bool is_kernel = place->cause == CAUSE_KERNEL || place->cause == CAUSE_COMMUNICATION ||
                     place->cause == CAUSE_LATENCY;
    char *name = is_kernel ? short_name(place->name) : new_text("%s", place->name);
    add_frame(&stack,
              label("%s: %s", cause_names[place->cause], place->is_before ? BEFORE : "").text, name,
              "");
    free(name);
    return stack;
}

static int longest_first(const void *left, const void *right, void *times) {
    double a = ((const double *)times)[*(const int *)left];
    double b = ((const double *)times)[*(const int *)right];
    return a != b ? (a < b) - (a > b) : *(const int *)left - *(const int *)right;
}

// What finds no room is gathered by its cause.
void fold_stacks(const Places *places, const double *times, Account *account) {
    int *order = NEW(int, places->count);
    for (int i = 0; i < places->count; i++)
        order[i] = i;
    qsort_r(order, (size_t)places->count, sizeof *order, longest_first, (void *)times);
    Ids known = {0};
    account->stack_count = 0;
    for (const int *place = order; place < order + places->count && times[*place] > 0; place++) {
        Stack stack = stack_of(places->trace, &places->at[*place]);
        uint64_t key = key_of_bytes(stack.frames, strlen(stack.frames));
        if (known.count >= MOST_STACKS - CAUSE_COUNT && ids_find(&known, key) == NONE) {
            SET_TEXT(stack.frames, "%s: other places", cause_names[stack.cause]);
            key = stack.cause;
        }
        int index = ids_add(&known, key);
        if (index == account->stack_count)
            account->stacks[account->stack_count++] = stack;
        account->stacks[index].time += times[*place];
    }
    ids_free(&known);
    free(order);
}
