// The account as a flame graph, with the callers on top. It is plain HTML, so that it fits any
// width.
#include <string.h>

#include "report/recording/recording.h"

#define NARROWEST 0.002 // of the window
enum { DEEPEST = 24 };

static void put_box(FILE *out, const GpuSummary *gpu, const TreeNode *node) {
    fprintf(out, "<span class=\"by-%s\" title=\"",
            node->stack ? cause_names[node->stack->cause] : "caller");
    html_text(out, node->name);
    fprintf(out, ", %s (%s)\">", saving_text(gpu, node->time).text,
            percent_text(gpu, node->time).text);
    // The colour of a place tells its cause.
    const char *place = node->stack ? strstr(node->name, ": ") : NULL;
    html_text(out, place ? place + 2 : node->name);
    fputs("</span>", out);
}

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it
static void put_children(FILE *out, const GpuSummary *gpu, const CallTree *tree,
                         const TreeNode *parent, int depth) {
    for (int at = parent->first_child; at != NONE && tree->at[at].time >= NARROWEST * gpu->untraced;
         at = tree->at[at].next) {
        const TreeNode *node = &tree->at[at];
        fprintf(out, "<div style=\"width:%.2f%%\">", floor(1e4 * node->time / parent->time) / 100);
        bool has_box = !only_leads_on(tree, node);
        if (has_box)
            put_box(out, gpu, node);
        if (depth < DEEPEST)
            put_children(out, gpu, tree, node, depth + has_box);
        fputs("</div>", out);
    }
}

void put_flame(FILE *out, const Explanation *explanation) {
    CallTree tree = call_tree_of(&explanation->account);
    fputs("<div class=\"flame\">", out);
    put_children(out, explanation->gpus, &tree, tree.at, 0);
    fputs("</div>\n<p class=\"legend\">", out);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (tree.at->by_cause[cause] >= NARROWEST * explanation->gpus->untraced)
            fprintf(out, "<span><i class=\"by-%s\"></i>%s</span> ", cause_names[cause],
                    cause_names[cause]);
    fputs(
        "</p>\n<p class=\"note\">This is the critical path by the program's call tree, "
        "with the callers on top. A box's width is its time, and pointing at it gives that.</p>\n",
        out);
    call_tree_free(&tree);
}
