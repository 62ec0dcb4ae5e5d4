// The account as a flame graph, with the callers on top. It is plain HTML, so that it fits any
// width.
#include <string.h>

#include "base/alloc.h"
#include "report/html.h"
#include "report/recording/recording.h"

#define NARROWEST 0.002 // of the window
enum { DEEPEST = 16 };

// A stack from some frame inwards.
typedef struct {
    const char *frames;
    const Stack *stack;
    double frame_time; // of all the stacks that share its next frame
} Branch;

static int compare_frames(const Branch *a, const Branch *b) {
    size_t lengths[] = {strcspn(a->frames, ";"), strcspn(b->frames, ";")};
    int order = strncmp(a->frames, b->frames, lengths[lengths[1] < lengths[0]]);
    return order ? order : (lengths[0] > lengths[1]) - (lengths[0] < lengths[1]);
}

static int widest_first(const void *left, const void *right) {
    const Branch *a = left;
    const Branch *b = right;
    return a->frame_time != b->frame_time
               ? (a->frame_time < b->frame_time) - (a->frame_time > b->frame_time)
               : compare_frames(a, b);
}

static int end_of_frame(const Branch *branches, int first, int count) {
    int end = first + 1;
    while (end < count && compare_frames(&branches[first], &branches[end]) == 0)
        end++;
    return end;
}

static void sort_by_frame(Branch *branches, int count) {
    for (int i = 0; i < count; i++)
        branches[i].frame_time = 0;
    qsort(branches, (size_t)count, sizeof *branches, widest_first);
    for (int first = 0, end = 0; first < count; first = end) {
        end = end_of_frame(branches, first, count);
        double time = 0;
        for (int i = first; i < end; i++)
            time += fmax(0, branches[i].stack->time);
        for (int i = first; i < end; i++)
            branches[i].frame_time = time;
    }
    qsort(branches, (size_t)count, sizeof *branches, widest_first);
}

static void put_box(FILE *out, const GpuSummary *gpu, const Branch *branch) {
    int length = (int)strcspn(branch->frames, ";");
    char *name = new_text("%.*s", length, branch->frames);
    fprintf(out, "<span class=\"by-%s\" title=\"",
            branch->frames[length] ? "caller" : cause_names[branch->stack->cause]);
    html_text(out, name);
    fprintf(out, ", %s (%s)\">", saving_text(gpu, branch->frame_time).text,
            percent_text(gpu, branch->frame_time).text);
    // The colour of a place tells its cause.
    const char *place = branch->frames[length] ? NULL : strstr(name, ": ");
    html_text(out, place ? place + 2 : name);
    fputs("</span>", out);
    free(name);
}

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it
static void put_level(FILE *out, const GpuSummary *gpu, Branch *branches, int count, double whole,
                      int depth) {
    sort_by_frame(branches, count);
    for (int first = 0, end = 0;
         first < count && branches[first].frame_time >= NARROWEST * gpu->untraced; first = end) {
        end = end_of_frame(branches, first, count);
        double time = branches[first].frame_time;
        fprintf(out, "<div style=\"width:%.2f%%\">", floor(1e4 * time / whole) / 100);
        put_box(out, gpu, &branches[first]);
        int inner = first;
        for (int i = first; i < end; i++)
            if (strchr(branches[i].frames, ';'))
                branches[inner++] = (Branch){.frames = strchr(branches[i].frames, ';') + 1,
                                             .stack = branches[i].stack};
        if (depth < DEEPEST)
            put_level(out, gpu, branches + first, inner - first, time, depth + 1);
        fputs("</div>", out);
    }
}

void put_flame(FILE *out, const Explanation *explanation) {
    const Account *account = &explanation->account;
    if (account->stack_count == 0 || !(explanation->gpus->untraced > 0))
        return;
    Branch *branches = NEW(Branch, account->stack_count);
    bool has_cause[CAUSE_COUNT] = {false};
    for (int i = 0; i < account->stack_count; i++) {
        branches[i] = (Branch){.frames = account->stacks[i].frames, .stack = &account->stacks[i]};
        has_cause[account->stacks[i].cause] |=
            account->stacks[i].time >= NARROWEST * explanation->gpus->untraced;
    }
    fputs("<div class=\"flame\">", out);
    put_level(out, explanation->gpus, branches, account->stack_count, explanation->gpus->untraced,
              0);
    fputs("</div>\n<p class=\"legend\">", out);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (has_cause[cause])
            fprintf(out, "<span><i class=\"by-%s\"></i>%s</span> ", cause_names[cause],
                    cause_names[cause]);
    fputs("</p>\n<p class=\"note\">This is the critical path by your own functions and ranges, "
          "with the callers on top. A box's width is its time, and pointing at it gives that. "
          "path.folded has the same for speedscope.</p>\n",
          out);
    free(branches);
}
