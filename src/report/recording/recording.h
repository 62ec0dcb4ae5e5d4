// A recording's report. wording.c, method.c and account_table.c put the explanation into words, and
// the other files lay those out.
#pragma once

#include "explain/fixes/recipes.h"
#include "report/report.h"

// The report goes to `out`, and warnings to stderr.
ExitStatus report_recording(FILE *out, const Results *results, ReportOptions options);

typedef struct {
    char text[1024];
} Sentence;

// wording.c
bool has_passes(const GpuSummary *gpu);
// A time in the window, as it is for one pass where there are passes.
double for_a_pass(const GpuSummary *gpu, double time);
// Of the time in the headline.
Label percent_text(const GpuSummary *gpu, double time);
// "3 ms a pass", or with no passes "3 ms".
Label saving_text(const GpuSummary *gpu, double saving);
// The phase that the passes are from, or NULL.
const Phase *loop_of_window(const Explanation *explanation);
// "train.py: 30 passes of 19.4 ms, ... The GPU is idle for 83% of that."
Sentence headline(const Results *results);

// Any part may be empty.
typedef struct {
    Sentence heading; // where the sure findings or the questions begin
    Sentence title, saving, proof, step;
    Sentence place, source, other_lines; // "train.py:41 in load_batch", and that line's text
    Sentence culprits, evidence, advice, condition, elsewhere;
    const Recipe *recipe; // or NULL
} FindingWords;

// False for a finding that an earlier one, on another GPU, has already told of.
bool word_finding(const Explanation *explanation, int index, FindingWords *words);

// These give prose, in the order of the report.
void tell_what_ifs(FILE *out, const Results *results);
void tell_prospects(FILE *out, const Results *results);
void sum_up_findings(FILE *out, const Results *results);
void tell_gpus(FILE *out, const Results *results);
// method.c
// "a loop of 2 s (40 passes)".
Label phase_text(const Phase *phase);
void tell_method(FILE *out, const Results *results);
void tell_warnings(FILE *out, const Results *results);

typedef void Teller(FILE *out, const Results *results);
// Free it.
char *prose_of(Teller *tell, const Results *results);

// account_table.c: the rows of the call tree that a reader needs. A row is part of the one above it
// that is less deep, and those of depth 0 add up to the headline's time.
enum { MOST_ACCOUNT_LINES = 64, MOST_CAUSE_COLUMNS = 4 };

typedef struct {
    int depth;
    double time;
    bool is_place; // whose cause is then the first word of `what`
    double by_cause[CAUSE_COUNT];
    Label amount, percent;            // the time is for a pass
    Label shares[MOST_CAUSE_COLUMNS]; // of the window, by column; empty if there is next to none
    Sentence what;
} AccountLine;

typedef struct {
    AccountLine lines[MOST_ACCOUNT_LINES];
    int count;
    Cause columns[MOST_CAUSE_COLUMNS]; // the largest causes
    int column_count;
} AccountTable;

// Free it.
AccountTable *account_table_of(const Explanation *explanation);
const char *account_heading(const Explanation *explanation);
void tell_causes(FILE *out, const Results *results);

// Adds a place's name, cut to a length that can be read.
void add_place_name(Sentence *what, const char *lead, const char *name, Cause cause);
// Whether a place's range is worth naming too.
bool tells_more(const char *range, const char *name);

// ranks.c
void tell_lateness(FILE *out, const Results *results);
enum { RANK_COLUMNS = 7 };
extern const char *const rank_headings[RANK_COLUMNS];
// The times are for a pass. Gives whether the rank is among the `most` latest.
bool rank_cells(const Explanation *explanation, int index, int most, Label cells[RANK_COLUMNS]);

// terminal.c
void print_recording(FILE *out, const Results *results, Format format);
// page.c. `activity` is that graph's SVG, or NULL.
bool write_recording_page(const Results *results, const char *activity, Error *error);
// flame.c
void put_flame(FILE *out, const Explanation *explanation);
// run_picture.c
void put_run(FILE *out, const Explanation *explanation);
// pass_picture.c: one pass as it ran, above the same pass with the first fix.
void put_pass(FILE *out, const Explanation *explanation);
