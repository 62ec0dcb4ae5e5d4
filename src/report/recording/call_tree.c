#include "report/recording/call_tree.h"

#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"

#define NEARLY_ALL 0.9
enum { DEEPEST = 64 }; // only a damaged file has more frames

static int child_named(CallTree *tree, Ids *known, int parent, const char *name, int length) {
    int child = 1 + ids_add(known, key_of_bytes(name, (size_t)length) * 31 + (uint64_t)parent);
    if (child == tree->count)
        PUSH(tree->at, tree->count,
             ((TreeNode){.name = new_text("%.*s", length, name),
                         .parent = parent,
                         .first_child = NONE,
                         .next = NONE}));
    return child;
}

// Gives its place.
static int add_stack(CallTree *tree, Ids *known, const Stack *stack) {
    int node = 0;
    int depth = 0;
    const char *frame = stack->frames;
    do {
        int length = (int)strcspn(frame, ++depth < DEEPEST ? ";" : "");
        node = child_named(tree, known, node, frame, length);
        frame += length;
    } while (*frame++);
    for (int at = node; at != NONE; at = tree->at[at].parent) {
        tree->at[at].time += fmax(0, stack->time);
        tree->at[at].by_cause[stack->cause] += fmax(0, stack->time);
    }
    return node;
}

static int shortest_first(const void *left, const void *right, void *nodes) {
    const TreeNode *a = (const TreeNode *)nodes + *(const int *)left;
    const TreeNode *b = (const TreeNode *)nodes + *(const int *)right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : (a < b) - (a > b);
}

// A node comes after its parent.
static void link_children(CallTree *tree) {
    int *order = NEW(int, tree->count);
    for (int i = tree->count - 1; i > 0; i--) {
        TreeNode *node = &tree->at[i];
        node->weight = fmax(node->weight, node->time);
        tree->at[node->parent].weight = fmax(tree->at[node->parent].weight, node->weight);
        order[i - 1] = i;
    }
    qsort_r(order, (size_t)tree->count - 1, sizeof *order, shortest_first, tree->at);
    for (int i = 0; i < tree->count - 1; i++) {
        TreeNode *parent = &tree->at[tree->at[order[i]].parent];
        tree->at[order[i]].next = parent->first_child;
        parent->first_child = order[i];
    }
    free(order);
}

CallTree call_tree_of(const Account *account) {
    CallTree tree = {0};
    PUSH(tree.at, tree.count,
         ((TreeNode){.name = new_text("all"), .parent = NONE, .first_child = NONE, .next = NONE}));
    Ids known = {0};
    bool is_led[MOST_PATH_ROWS] = {false};
    for (const Stack *stack = account->stacks; stack < account->stacks + account->stack_count;
         stack++) {
        int index = add_stack(&tree, &known, stack);
        TreeNode *place = &tree.at[index];
        if (place->stack)
            continue;
        place->stack = stack;
        if (stack->row < 1 || stack->row > account->count)
            continue;
        place->row = &account->at[stack->row - 1];
        place->leads_row = !is_led[stack->row - 1];
        is_led[stack->row - 1] = true;
        if (place->leads_row && stack->cause == CAUSE_WAIT)
            place->weight = place->row->at_most;
    }
    ids_free(&known);
    for (TreeNode *node = tree.at; node < tree.at + tree.count; node++)
        for (int i = 0; i < account->line_count && line_of_node(node); i++)
            if (strcmp(account->lines[i].frame, node->name) == 0)
                node->source = account->lines[i].text;
    link_children(&tree);
    return tree;
}

void call_tree_free(CallTree *tree) {
    for (int i = 0; i < tree->count; i++)
        free(tree->at[i].name);
    free(tree->at);
}

// A template's arguments and a file's name may both hold brackets of their own.
const char *line_of_node(const TreeNode *node) {
    if (node->stack)
        return NULL;
    const char *opening = node->name + parameters_start(node->name);
    if (opening == node->name || opening[-1] != ' ')
        return NULL;
    const char *colon = strrchr(opening, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    return digits > 0 && strcmp(colon + 1 + digits, ")") == 0 ? opening + 1 : NULL;
}

// Of the time that its frames have. The device's delays are at no line, and do not count.
static bool is_nearly_all_of_parent(const CallTree *tree, const TreeNode *node) {
    const TreeNode *parent = &tree->at[node->parent];
    double whole = parent->time;
    for (int at = parent->first_child; at != NONE && parent == tree->at; at = tree->at[at].next)
        whole -= tree->at[at].stack ? tree->at[at].time : 0;
    return !node->stack && node->time >= NEARLY_ALL * whole;
}

bool only_leads_on(const CallTree *tree, const TreeNode *node) {
    if (node->first_child == NONE || !is_nearly_all_of_parent(tree, node))
        return false;
    const TreeNode *child = &tree->at[node->first_child];
    const TreeNode *parent = &tree->at[node->parent];
    if (line_of_node(node))
        return line_of_node(child) && is_nearly_all_of_parent(tree, child);
    const TreeNode *opening = parent; // the first of the library's frames that lead to it
    while (opening != tree->at && !line_of_node(opening) && is_nearly_all_of_parent(tree, opening))
        opening = &tree->at[opening->parent];
    bool has_shown_parent = opening != tree->at && !line_of_node(opening);
    bool is_last = child->stack || line_of_node(child);
    return !is_last || has_shown_parent || parent->source;
}

static int largest_first(const void *left, const void *right, void *times) {
    double a = ((const double *)times)[*(const Cause *)left];
    double b = ((const double *)times)[*(const Cause *)right];
    return (a < b) - (a > b);
}

void order_causes(const double *times, Cause order[CAUSE_COUNT]) {
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        order[cause] = cause;
    qsort_r(order, CAUSE_COUNT, sizeof *order, largest_first, (void *)times);
}
