// The call tree, cut down to a short table.
#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/printable.h"
#include "report/recording/recording.h"

// Shares of the window. A line of the user's is worth a row sooner than what lies beneath it.
#define WORTH_A_LINE 0.03
#define WORTH_A_ROW 0.05
// Lines are shown down to the smallest, until less than a large rest is left.
#define SMALLEST_LINE 0.01
#define LARGE_REST 0.15
#define WORTH_A_CELL 0.005
#define NARROW_PERCENT 75.0
#define COARSEST 6.0 // beyond this, a table is shortened by leaving out its deepest rows
enum { LONGEST_SHOWN = 46, SHORTEST_STEM = 14 };

// A long name loses a template's arguments, or what follows a '#', if enough is left.
void add_place_name(Sentence *what, const char *lead, const char *name, Cause cause) {
    bool is_kernel = cause == CAUSE_KERNEL || cause == CAUSE_COMMUNICATION;
    APPEND(what->text, "%s", lead);
    if (!is_kernel && starts_with(name, BEFORE)) {
        APPEND(what->text, "%s" BEFORE, cause == CAUSE_LATENCY ? "unexplained, " : "");
        name += strlen(BEFORE);
        is_kernel = cause == CAUSE_LATENCY;
    }
    char *text = is_kernel ? short_name(name) : new_text("%s", operator_name(name));
    size_t stem = strcspn(text, is_kernel ? "<" : "#");
    if (strlen(text) > LONGEST_SHOWN && stem >= SHORTEST_STEM)
        text[stem] = '\0';
    APPEND(what->text, "%.*s%s", (int)whole_letters(text, LONGEST_SHOWN), text,
           strlen(text) > LONGEST_SHOWN ? "..." : "");
    free(text);
}

static void add_count(Sentence *what, const GpuSummary *gpu, const TreeNode *place) {
    const PathRow *row = place->row;
    double count = place->stack->count / (has_passes(gpu) ? (double)gpu->pass_count : 1);
    if (row->stalled_passes > 0 && row->time >= WORTH_A_CELL * gpu->untraced)
        APPEND(what->text, ", with %.0f%% of it in %d of the %d passes", row->stalled_percent,
               row->stalled_passes, gpu->pass_count);
    else if (row->cause == CAUSE_LATENCY || row->cause == CAUSE_HOST || row->cause == CAUSE_BLOCKED)
        return;
    else if (count >= 1.5 && row->cause == CAUSE_FRAMEWORK)
        APPEND(what->text, ", %.0f launches", count);
    else if (count >= 1.5 && count < 2.5)
        APPEND(what->text, ", twice");
    else if (count >= 1.5)
        APPEND(what->text, ", %.0f times", count);
    else if (row->cause == CAUSE_WAIT && count < 0.75)
        APPEND(what->text, ", in %d of the %d passes", place->stack->count, gpu->pass_count);
}

// Only what every copy that was looked at agrees on.
static void add_seen(Sentence *what, const PathRow *row) {
    bool is_unread = strstr(row->seen, "unread");
    bool is_read = starts_with(row->seen, "read");
    if (is_read != is_unread)
        APPEND(what->text, is_read ? ", read before more work is issued" : ", not seen to be read");
    if (strstr(row->seen, "new-bytes"))
        return;
    if (strstr(row->seen, "just-downloaded"))
        APPEND(what->text, ", of what was just downloaded");
    else if (strstr(row->seen, "same-bytes"))
        APPEND(what->text, ", of the same bytes each time");
}

// One try at the table. Each try is coarser than the last, until the rows fit.
typedef struct {
    const Explanation *explanation;
    CallTree tree;
    double window;
    double coarseness; // by which the shares above are multiplied
    int deepest;
    AccountTable *table;
} Draft;

// A wait or a stall is removed at the library's line, so that is named too.
void add_place_details(Sentence *what, const GpuSummary *gpu, const TreeNode *place) {
    Cause cause = place->stack->cause;
    const PathRow *row = place->row;
    if (!row)
        return;
    if (*row->library_file && (cause == CAUSE_WAIT || cause == CAUSE_BLOCKED))
        APPEND(what->text, " at %s%s", row->library_file,
               row->library_line > 0 ? label(":%d", row->library_line).text : "");
    if (row->rank != NONE)
        APPEND(what->text, ", on rank %d", row->rank);
    add_count(what, gpu, place);
    add_seen(what, row);
    if (row->sms_used < NARROW_PERCENT)
        APPEND(what->text, ", on %.0f%% of the SMs", fmax(1, row->sms_used));
    bool saves_otherwise =
        cause == CAUSE_WAIT ? row->at_most > 2 * place->time : 2 * row->at_most < place->time;
    if (place->leads_row && saves_otherwise)
        APPEND(what->text, cause == CAUSE_WAIT ? "; not waiting saves %s" : "; saves at most %s",
               about_time(for_a_pass(gpu, row->at_most)).text);
}

static void describe_place(Sentence *what, const GpuSummary *gpu, const TreeNode *place) {
    Cause cause = place->stack->cause;
    const char *name = strstr(place->name, ": ");
    add_place_name(what, label("%s: ", cause_names[cause]).text, name ? name + 2 : place->name,
                   cause);
    add_place_details(what, gpu, place);
}

// Within a line of the same file, only its number is given.
static void describe_line(Sentence *what, const TreeNode *node, const char *outer_line) {
    const char *line = line_of_node(node);
    size_t file = (size_t)(strrchr(line, ':') - line);
    const char *shown = outer_line && strncmp(line, outer_line, file + 1) == 0 ? line + file : line;
    APPEND(what->text, "%.*s ", (int)strlen(shown) - 1, shown);
    if (node->source)
        APPEND(what->text, "%s", node->source);
    else
        APPEND(what->text, "in %.*s", (int)(line - strlen(" (") - node->name), node->name);
}

// NULL once the table is full, or the row is too deep.
static AccountLine *add_line(const Draft *draft, int depth, const TreeNode *node) {
    AccountTable *table = draft->table;
    if (table->count == MOST_ACCOUNT_LINES || depth > draft->deepest)
        return NULL;
    AccountLine *line = &table->lines[table->count++];
    *line = (AccountLine){.depth = depth, .time = node->time, .is_place = node->stack != NULL};
    memcpy(line->by_cause, node->by_cause, sizeof line->by_cause);
    return line;
}

// Under a frame, the columns already say how much is the framework's, and a function that is the
// host's work needs no second row.
static bool says_nothing_new(const CallTree *tree, const TreeNode *node) {
    if (!node->stack)
        return false;
    const char *name = strstr(node->name, ": ");
    if (!name || strcmp(name + 2, OTHER_PLACES) == 0)
        return true;
    bool has_details = node->row && (node->row->stalled_passes > 0 || node->row->rank != NONE);
    if (node->parent == 0 || has_details)
        return false;
    for (int at = node->parent; at > 0 && node->stack->cause == CAUSE_HOST;
         at = tree->at[at].parent)
        if (starts_with(tree->at[at].name, name + 2))
            return true;
    return node->stack->cause == CAUSE_FRAMEWORK;
}

// What is left of a row's children.
typedef struct {
    TreeNode sum;
    int lines;
    double time_in_lines;
} Rest;

static bool is_worth_a_row(const Draft *draft, const TreeNode *node, double left) {
    double unit = draft->coarseness * draft->window;
    bool comes_first = line_of_node(node) || node->parent == 0 || node->weight > node->time;
    if (says_nothing_new(&draft->tree, node))
        return false;
    return node->weight >= unit * (comes_first ? WORTH_A_LINE : WORTH_A_ROW) ||
           (comes_first && left >= unit * LARGE_REST && node->time >= unit * SMALLEST_LINE);
}

static void add_to_rest(Rest *rest, const TreeNode *node) {
    rest->sum.time += node->time;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        rest->sum.by_cause[cause] += node->by_cause[cause];
    rest->lines += line_of_node(node) != NULL;
    rest->time_in_lines += line_of_node(node) ? node->time : 0;
}

static void add_rest(const Draft *draft, const Rest *rest, int depth) {
    bool is_lines = 2 * rest->time_in_lines > rest->sum.time;
    double least = depth == 0 ? WORTH_A_CELL : is_lines ? WORTH_A_LINE : INFINITY;
    AccountLine *line =
        rest->sum.time >= least * draft->window ? add_line(draft, depth, &rest->sum) : NULL;
    if (line && is_lines)
        SET_TEXT(line->what.text, "%d more line%s", rest->lines, plural(rest->lines));
    else if (line)
        SET_TEXT(line->what.text, "smaller places");
}

// The children of a frame that only leads on take its place.
// NOLINTNEXTLINE(misc-no-recursion): a Stack's room bounds it
static void list_children(const Draft *draft, const TreeNode *parent, int depth,
                          const char *outer_line, Rest *rest) {
    const CallTree *tree = &draft->tree;
    double left = parent->time;
    for (int at = parent->first_child; at != NONE; at = tree->at[at].next) {
        const TreeNode *node = &tree->at[at];
        bool is_shown = is_worth_a_row(draft, node, left);
        left -= node->time;
        if (!is_shown) {
            add_to_rest(rest, node);
            continue;
        }
        if (only_leads_on(tree, node)) {
            list_children(draft, node, depth, outer_line, rest);
            continue;
        }
        AccountLine *line = add_line(draft, depth, node);
        if (!line)
            return;
        if (node->stack)
            describe_place(&line->what, draft->explanation->gpus, node);
        else if (line_of_node(node))
            describe_line(&line->what, node, outer_line);
        else
            SET_TEXT(line->what.text, "%s", node->name);
        Rest inner = {0};
        int count = draft->table->count;
        list_children(draft, node, depth + 1, line_of_node(node) ? line_of_node(node) : outer_line,
                      &inner);
        if (draft->table->count > count)
            add_rest(draft, &inner, depth + 1);
    }
}

static void choose_columns(const Draft *draft) {
    AccountTable *table = draft->table;
    const double *times = draft->tree.at->by_cause;
    Cause order[CAUSE_COUNT];
    order_causes(times, order);
    for (int i = 0; i < MOST_CAUSE_COLUMNS && times[order[i]] >= WORTH_A_LINE * draft->window; i++)
        table->columns[table->column_count++] = order[i];
}

AccountTable *account_table_of(const Explanation *explanation, int most_rows) {
    Draft draft = {.explanation = explanation,
                   .tree = call_tree_of(&explanation->account),
                   .window = explanation->gpus->untraced,
                   .coarseness = 1,
                   .deepest = most_rows,
                   .table = NEW(AccountTable, 1)};
    choose_columns(&draft);
    for (bool is_done = !(draft.window > 0); !is_done;) {
        Rest rest = {0};
        draft.table->count = 0;
        list_children(&draft, draft.tree.at, 0, NULL, &rest);
        add_rest(&draft, &rest, 0);
        is_done = draft.table->count <= most_rows || draft.deepest == 0;
        if (draft.coarseness < COARSEST)
            draft.coarseness *= 1.1;
        else
            draft.deepest--;
    }
    call_tree_free(&draft.tree);
    return draft.table;
}

// A place's name gives its cause, so it has no cells for those.
static void add_account_row(Table *table, const GpuSummary *gpu, const AccountTable *account,
                            const AccountLine *line) {
    add_row(table, line->depth);
    add_cell(table, about_time(for_a_pass(gpu, line->time)).text);
    add_cell(table, percent_text(gpu, line->time).text);
    add_cell(table, line->what.text);
    for (int i = 0; i < account->column_count && !line->is_place; i++) {
        double share = line->by_cause[account->columns[i]] / gpu->untraced;
        add_cell(table, share >= WORTH_A_CELL ? label("%.0f%%", 100 * share).text : "");
    }
}

void tell_account(Document *out, const Explanation *explanation, int most_rows) {
    AccountTable *account = account_table_of(explanation, most_rows);
    if (account->count > 0) {
        Table *table = add_table(out);
        add_column(table, "time", ALIGN_RIGHT, NULL);
        add_column(table, "share", ALIGN_RIGHT, NULL);
        add_column(table, label("where %s goes", stretch_name(explanation->gpus)).text, ALIGN_TREE,
                   NULL);
        for (int i = 0; i < account->column_count; i++)
            add_column(table, cause_names[account->columns[i]], ALIGN_RIGHT, NULL);
        for (int i = 0; i < account->count; i++)
            add_account_row(table, explanation->gpus, account, &account->lines[i]);
    }
    free(account);
}
