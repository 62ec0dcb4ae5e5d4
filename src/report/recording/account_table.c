#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/printable.h"
#include "report/prose.h"
#include "report/recording/recording.h"

#define WORTH_A_LINE 0.03 // of the window, on the path or at most
#define WORTH_A_REST 0.005
#define NARROW_PERCENT 75.0
enum { MOST_NAMED = 10, LONGEST_SHOWN = 46, SHORTEST_STEM = 14 };

const char *account_heading(const Explanation *explanation) {
    return has_passes(explanation->gpus) ? "Where a pass goes" : "Where the window goes";
}

// A long name loses a template's arguments, or what follows a '#', if enough is left.
void add_place_name(Sentence *what, const char *lead, const char *name, Cause cause) {
    bool is_kernel = cause == CAUSE_KERNEL || cause == CAUSE_COMMUNICATION;
    APPEND(what->text, "%s", lead);
    if (!is_kernel && strncmp(name, BEFORE, strlen(BEFORE)) == 0) {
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

static void add_count(Sentence *what, const GpuSummary *gpu, const PathRow *row) {
    double count = has_passes(gpu) ? (double)row->count / gpu->pass_count : row->count;
    if (row->stalled_passes > 0 && row->time >= WORTH_A_REST * gpu->untraced)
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
        APPEND(what->text, ", in %d of the %d passes", row->count, gpu->pass_count);
    else if (row->cause == CAUSE_WAIT)
        APPEND(what->text, ", once");
}

// Only what every copy that was looked at agrees on.
static void add_seen(Sentence *what, const PathRow *row) {
    bool is_unread = strstr(row->seen, "unread");
    bool is_read = strncmp(row->seen, "read", strlen("read")) == 0;
    if (is_read != is_unread)
        APPEND(what->text, is_read ? ", read before more work is issued" : ", not seen to be read");
    if (strstr(row->seen, "new-bytes"))
        return;
    if (strstr(row->seen, "just-downloaded"))
        APPEND(what->text, ", of what was just downloaded");
    else if (strstr(row->seen, "same-bytes"))
        APPEND(what->text, ", of the same bytes each time");
}

static void add_line_number(Sentence *what, const char *lead, const char *file, int line) {
    APPEND(what->text, "%s%s%s", lead, file, line > 0 ? label(":%d", line).text : "");
}

bool tells_more(const char *range, const char *name) {
    return *range && !strstr(name, range) && strcmp(range, "ProfilerStep") != 0;
}

static void describe(Sentence *what, const GpuSummary *gpu, const PathRow *row) {
    add_place_name(what, "", row->name, row->cause);
    if (tells_more(row->range, row->name))
        add_place_name(what, " in ", row->range, CAUSE_HOST);
    if (row->rank != NONE)
        APPEND(what->text, ", on rank %d", row->rank);
    add_count(what, gpu, row);
    add_seen(what, row);
    if (row->sms_used < NARROW_PERCENT)
        APPEND(what->text, ", on %.0f%% of the SMs", fmax(1, row->sms_used));
    if (*row->file)
        add_line_number(what, "\n", basename(row->file), row->line);
    if (*row->caller)
        add_place_name(what, *row->file ? " " : "\nin ", row->caller, CAUSE_HOST);
    if (*row->inner_file)
        add_line_number(what, " > ", basename(row->inner_file), row->inner_line);
    if (*row->library_file)
        add_line_number(what, *row->caller ? " > " : "\n",
                        *row->caller ? basename(row->library_file) : row->library_file,
                        row->library_line);
}

static AccountLine line_for(const GpuSummary *gpu, Cause cause, double time) {
    return (AccountLine){.cause = cause,
                         .time = time,
                         .amount = about_time(for_a_pass(gpu, time)),
                         .percent = percent_text(gpu, time)};
}

static double weight_of(const PathRow *row) {
    return row->gathered > 0 ? 0 : fmax(row->time, row->at_most);
}

static bool is_named(const Account *account, const PathRow *row, double window) {
    int heavier = 0;
    for (const PathRow *other = account->at; other < account->at + account->count; other++)
        heavier += weight_of(other) > weight_of(row) ||
                   (weight_of(other) == weight_of(row) && other < row);
    return heavier == 0 || (heavier < MOST_NAMED && weight_of(row) >= WORTH_A_LINE * window);
}

static int longest_first(const void *left, const void *right) {
    const AccountLine *a = left;
    const AccountLine *b = right;
    return a->time != b->time ? (a->time < b->time) - (a->time > b->time)
                              : strcmp(a->what.text, b->what.text);
}

// What is left of a cause.
typedef struct {
    const PathRow *largest;
    double time;
    double places;
    bool follows_others;
} Rest;

static AccountLine line_for_row(const GpuSummary *gpu, const PathRow *row) {
    AccountLine line = line_for(gpu, row->cause, row->time);
    describe(&line.what, gpu, row);
    if (row->at_most >= 0)
        line.at_most = about_time(for_a_pass(gpu, row->at_most));
    return line;
}

static AccountLine line_for_rest(const GpuSummary *gpu, const Rest *rest) {
    if (rest->places == 1)
        return line_for_row(gpu, rest->largest);
    AccountLine line = line_for(gpu, rest->largest->cause, rest->time);
    SET_TEXT(line.what.text, "%.0f %s places", rest->places,
             rest->follows_others ? "other" : "small");
    if (rest->largest->gathered <= 0)
        add_place_name(&line.what, "; the largest is ", rest->largest->name, line.cause);
    return line;
}

int account_lines(const Explanation *explanation, AccountLine lines[MOST_ACCOUNT_LINES]) {
    const GpuSummary *gpu = explanation->gpus;
    const Account *account = &explanation->account;
    Rest rests[CAUSE_COUNT] = {0};
    int count = 0;
    for (const PathRow *row = account->at; row < account->at + account->count; row++) {
        Rest *rest = &rests[row->cause];
        if (count < MOST_NAMED && is_named(account, row, gpu->untraced)) {
            lines[count++] = line_for_row(gpu, row);
            rest->follows_others = true;
            continue;
        }
        rest->largest = rest->largest ? rest->largest : row;
        rest->time += row->time;
        rest->places += fmax(1, row->gathered);
    }
    for (const Rest *rest = rests; rest < rests + CAUSE_COUNT; rest++)
        if (rest->largest && rest->time >= WORTH_A_REST * gpu->untraced)
            lines[count++] = line_for_rest(gpu, rest);
    qsort(lines, (size_t)count, sizeof *lines, longest_first);
    return count;
}

static int largest_first(const void *left, const void *right, void *times) {
    double a = ((const double *)times)[*(const Cause *)left];
    double b = ((const double *)times)[*(const Cause *)right];
    return (a < b) - (a > b);
}

void tell_causes(FILE *out, const Results *results) {
    const Account *account = &results->explanation->account;
    const GpuSummary *gpu = results->explanation->gpus;
    double times[CAUSE_COUNT] = {0};
    Cause order[CAUSE_COUNT];
    for (const PathRow *row = account->at; row < account->at + account->count; row++)
        times[row->cause] += row->time;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        order[cause] = cause;
    qsort_r(order, CAUSE_COUNT, sizeof *order, largest_first, times);
    Sentence list = {0};
    for (int i = 0; i < CAUSE_COUNT && times[order[i]] >= WORTH_A_REST * gpu->untraced; i++)
        APPEND(list.text, "%s%s %s", i ? ", " : "", cause_names[order[i]],
               percent_text(gpu, times[order[i]]).text);
    if (*list.text)
        say(out, 0, "By cause: %s.", list.text);
    for (int i = 0; i < results->explanation->assumption_count; i++)
        if (results->explanation->assumptions[i].kind == ASSUMED_NO_WAITS)
            say(out, 0,
                "The recording holds no waits, so some of the host's time here may be a wait for "
                "the GPU.");
}
