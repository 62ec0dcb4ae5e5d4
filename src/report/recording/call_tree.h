// The account's stacks as a tree, which the table and the flame graph both show.
#pragma once

#include "explain/account/account.h"

// A frame, or a place: the "cause: name" that ends a stack. The first node is the whole window.
typedef struct {
    char *name;                    // as a Stack has it
    int parent, first_child, next; // each may be NONE; the longest child is first
    double time;
    double by_cause[CAUSE_COUNT];
    double weight;      // its time, or the most that dropping a wait within it would save
    const char *source; // for a line of the user's that is quoted, or else NULL
    const Stack *stack; // for a place, or else NULL
    const PathRow *row; // for a place that has one, or else NULL
    bool leads_row;     // no other place of that row is longer
} TreeNode;

typedef struct {
    TreeNode *at;
    int count;
} CallTree;

// It borrows from the account.
CallTree call_tree_of(const Account *account);
void call_tree_free(CallTree *tree);

// For a line of the user's, where "file:line)" starts in its name. For any other node, NULL.
const char *line_of_node(const TreeNode *node);
// Whether a frame can be left out, since it is nearly all of its parent. A line of the user's gives
// way only to another. The last of a library's frames stays, unless a quoted line calls it.
bool only_leads_on(const CallTree *tree, const TreeNode *node);

// By their times, the largest first.
void order_causes(const double *times, Cause order[CAUSE_COUNT]);
