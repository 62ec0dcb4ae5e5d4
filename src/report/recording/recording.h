// A recording's report. outline.c and page.c choose and order its parts, and the other files each
// add one part to a document.
#pragma once

#include "report/document/document.h"
#include "report/recording/call_tree.h"
#include "report/report.h"

// The report goes to `out`, and warnings to stderr.
ExitStatus report_recording(FILE *out, const Results *results, ReportOptions options);

typedef struct {
    char text[1024];
} Sentence;

// headline.c
bool has_passes(const GpuSummary *gpu);
// "a pass" or "the window": what the report's times are for.
const char *stretch_name(const GpuSummary *gpu);
// The window, with no tracer where that is known.
double headline_time(const GpuSummary *gpu);
// A time in the window, as it is for one pass where there are passes.
double for_a_pass(const GpuSummary *gpu, double time);
// Of the time in the headline.
Label percent_text(const GpuSummary *gpu, double time);
// "3 ms a pass", or with no passes "3 ms".
Label saving_text(const GpuSummary *gpu, double saving);
const GpuSummary *gpu_or_first(const Explanation *explanation, int number);
// The phase that the passes are from, or NULL.
const Phase *loop_of_window(const Explanation *explanation);
// After any warnings: "train.py: 30 passes of 19.4 ms. The GPU is idle for 83% of that."
void tell_headline(Document *out, const Results *results);
void tell_what_ifs(Document *out, const Explanation *explanation);
void tell_gpus(Document *out, const Explanation *explanation);

// fixes.c
typedef struct {
    int explained; // how many get their evidence and advice
    int named;     // how many are there at all
    bool is_full;  // with their recipes, calls and kernels
} FixRoom;

#define EVERY_FIX ((FixRoom){MOST_FINDINGS, MOST_FINDINGS, true})

// Whether an earlier finding is the same fix on another GPU, and so tells of this one.
bool repeats_a_finding(const Explanation *explanation, int index);
// Its ranks or its GPUs. It is empty for one GPU.
Sentence where_needed(const Explanation *explanation, const Finding *finding);
void tell_fixes(Document *out, const Explanation *explanation, FixRoom room);
// What was tried in vain, and hints.
void tell_remarks(Document *out, const Explanation *explanation, int most);

// method.c
// "a loop of 2 s (40 passes)".
Label phase_text(const Phase *phase);
// What the recording lacks, where that changes how the report should be read.
void tell_notes(Document *out, const Results *results);
void tell_method(Document *out, const Results *results);

// account_table.c: the rows of the call tree that a reader needs. A row is part of the one above it
// that is less deep, and those of depth 0 add up to the headline's time.
enum { MOST_ACCOUNT_LINES = 64, MOST_CAUSE_COLUMNS = 4 };

typedef struct {
    int depth;
    double time;
    bool is_place; // whose cause is then the first word of `what`
    double by_cause[CAUSE_COUNT];
    Sentence what;
} AccountLine;

typedef struct {
    AccountLine lines[MOST_ACCOUNT_LINES];
    int count;
    Cause columns[MOST_CAUSE_COLUMNS]; // the largest causes
    int column_count;
} AccountTable;

// Free it.
AccountTable *account_table_of(const Explanation *explanation, int most_rows);
void tell_account(Document *out, const Explanation *explanation, int most_rows);
// Adds a place's name, cut to a length that can be read.
void add_place_name(Sentence *what, const char *lead, const char *name, Cause cause);
// Adds what else is known of it, such as ", 12 times".
void add_place_details(Sentence *what, const GpuSummary *gpu, const TreeNode *place);

// ranks.c
void tell_lateness(Document *out, const Explanation *explanation);
// A table of the `most` latest.
void tell_ranks(Document *out, const Explanation *explanation, int most);

// outline.c: for a terminal or a forum.
Document one_screen_report(const Results *results);
Document full_report(const Results *results);
// brief.c: what one screen shows, for a script.
json_t *brief_report(const Results *results);
// page.c. `activity` is that graph's SVG, or NULL.
bool write_recording_page(const Results *results, const char *activity, Error *error);

// The page's pictures.
// tree_picture.c: every row of the call tree.
void put_tree(FILE *out, const Explanation *explanation);
// flame.c
void put_flame(FILE *out, const Explanation *explanation);
// run_picture.c
void put_run(FILE *out, const Explanation *explanation);
// pass_picture.c: one pass as it ran, above the same pass with the first fix.
void put_pass(FILE *out, const Explanation *explanation);
