// The whole call tree, as rows that open. It needs no script, and plots/page.js adds the search.
#include <string.h>

#include "report/recording/recording.h"

#define OPEN_FROM 0.1       // of the window: a row with a child this large starts open
#define LEAST_SHOWN_US 0.05 // less would read as nothing
#define WORTH_A_METER 1e-3  // of the window

// A line of the user's is "function (file:line)" in the tree, and reads better the other way round.
static void put_name(FILE *out, const GpuSummary *gpu, const TreeNode *node) {
    const char *line = line_of_node(node);
    Sentence name;
    if (line)
        SET_TEXT(name.text, "%.*s in %.*s", (int)strlen(line) - 1, line,
                 (int)(line - strlen(" (") - node->name), node->name);
    else
        SET_TEXT(name.text, "%s", node->name);
    if (node->stack)
        add_place_details(&name, gpu, node);
    html_text(out, name.text);
    if (node->source) {
        fputc(' ', out);
        html_element(out, "code", NULL, node->source);
    }
}

static void put_causes(FILE *out, const GpuSummary *gpu, const TreeNode *node) {
    fputs("<span class=\"causes\">", out);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (node->by_cause[cause] >= WORTH_A_METER * gpu->untraced)
            fprintf(out, "<i class=\"by-%s\" style=\"width:%.1f%%\" title=\"%s %s\"></i>",
                    cause_names[cause], fmin(100, 100 * node->by_cause[cause] / gpu->untraced),
                    cause_names[cause], percent_text(gpu, node->by_cause[cause]).text);
    fputs("</span>", out);
}

static void put_row(FILE *out, const GpuSummary *gpu, const TreeNode *node, int depth) {
    const char *tag = node->first_child == NONE ? "div" : "summary";
    fprintf(out,
            "<%s class=\"row\"><span>%s</span><span>%s</span>"
            "<span class=\"what\" style=\"--depth:%d\">",
            tag, about_time(for_a_pass(gpu, node->time)).text, percent_text(gpu, node->time).text,
            depth);
    put_name(out, gpu, node);
    fputs("</span>", out);
    put_causes(out, gpu, node);
    fprintf(out, "</%s>\n", tag);
}

// NOLINTNEXTLINE(misc-no-recursion): the tree's depth is bounded
static void put_children(FILE *out, const GpuSummary *gpu, const CallTree *tree,
                         const TreeNode *parent, int depth) {
    for (int at = parent->first_child; at != NONE; at = tree->at[at].next) {
        const TreeNode *node = &tree->at[at];
        bool opens = node->first_child != NONE;
        if (for_a_pass(gpu, node->weight) < LEAST_SHOWN_US)
            continue;
        if (opens)
            fprintf(out, "<details%s>",
                    tree->at[node->first_child].time >= OPEN_FROM * gpu->untraced ? " open" : "");
        put_row(out, gpu, node, depth);
        put_children(out, gpu, tree, node, depth + 1);
        fputs(opens ? "</details>\n" : "", out);
    }
}

void put_tree(FILE *out, const Explanation *explanation) {
    CallTree tree = call_tree_of(&explanation->account);
    fputs("<p id=\"search\" hidden><input type=\"search\" aria-label=\"Search the tree\" "
          "placeholder=\"Search the critical path\"> <output></output></p>\n"
          "<div id=\"tree\">\n",
          out);
    put_children(out, explanation->gpus, &tree, tree.at, 0);
    fputs("</div>\n<p class=\"note\">Each moment counts for what the program was waiting on. A row "
          "is part of the one that it is indented under, and a click opens it.</p>\n",
          out);
    call_tree_free(&tree);
}
