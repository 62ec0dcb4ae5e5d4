// What the report says of a job's ranks: who holds whom up, and a row for each.
#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "report/recording/recording.h"

#define WORTH_TELLING 0.02 // of the window

static Sentence place_of(const RankRow *row) {
    Sentence place = {0};
    add_place_name(&place, starts_with(row->name, BEFORE) ? "" : "in ", row->name, row->cause);
    bool range_tells_more =
        *row->range && !strstr(row->name, row->range) && strcmp(row->range, "ProfilerStep") != 0;
    if (range_tells_more)
        add_place_name(&place, ", within ", row->range, CAUSE_HOST);
    APPEND(place.text, " (%s", cause_names[row->cause]);
    if (*row->file)
        APPEND(place.text, ", %s%s", basename(row->file),
               row->line > 0 ? label(":%d", row->line).text : "");
    APPEND(place.text, ")");
    return place;
}

// Names the slow ranks that ever come last, or else those that never do. Gives their count.
static int name_slow_ranks(Sentence *line, const RankRows *rows, bool come_last) {
    int ranks[MOST_RANKS];
    int count = 0;
    const char *source = "";
    for (const RankRow *row = rows->at; row < rows->at + rows->count; row++)
        if (!isnan(row->if_usual) && (row->last_count > 0) == come_last) {
            ranks[count++] = row->rank;
            source = row->source;
        }
    if (count == 1 && *source)
        APPEND(line->text, "%s", source);
    else if (count > 0)
        APPEND(line->text, "R%s", ranks_text(ranks, count).text + 1);
    return count;
}

static void tell_of_slow_ranks(Sentence *line, const RankRows *rows, const GpuSummary *gpu) {
    int holding = name_slow_ranks(line, rows, true);
    if (holding > 0)
        APPEND(line->text, " %s the others up. ", holding == 1 ? "holds" : "hold");
    int hidden = name_slow_ranks(line, rows, false);
    if (hidden > 0)
        APPEND(line->text, " %s slow%s, but never %s last. ", hidden == 1 ? "is" : "are",
               holding > 0 ? " too" : "", hidden == 1 ? "comes" : "come");
    double others[MOST_RANKS];
    int other_count = 0;
    for (const RankRow *row = rows->at; row < rows->at + rows->count; row++)
        if (isnan(row->if_usual))
            others[other_count++] = row->alone;
    const RankRow *worst = slowest_rank(rows);
    int count = holding + hidden;
    APPEND(line->text, "By itself, %s would need %s more than %s would.",
           count == 1 ? "it" : label("rank %d", worst->rank).text,
           saving_text(gpu, worst->alone - median(others, other_count)).text,
           hidden > 0 ? "the quick ranks" : "they");
    if ((int)worst->cause != NONE && worst->excess >= WORTH_TELLING * gpu->untraced)
        APPEND(line->text, " It spends %s more %s.", saving_text(gpu, worst->excess).text,
               place_of(worst).text);
    APPEND(line->text, " If %s like the others, %s would take %s, which is %s less.",
           count == 1 ? "it were" : "the slow ranks were", stretch_name(gpu),
           about_time(for_a_pass(gpu, gpu->untraced - worst->if_usual)).text,
           percent_text(gpu, worst->if_usual).text);
}

static void tell_of_turns(Sentence *line, const RankRows *rows, const GpuSummary *gpu) {
    SET_TEXT(line->text,
             "No rank is clearly slower than the others, but they wait for each other in turn. "
             "That costs %s.",
             saving_text(gpu, gpu->untraced - slowest_rank(rows)->alone).text);
    for (const RankRow *row = rows->at; row < rows->at + rows->count; row++)
        if ((int)row->cause != NONE && row->excess >= WORTH_TELLING * gpu->untraced)
            APPEND(line->text,
                   " As it crosses between them, the critical path spends %s more than one rank "
                   "does %s.",
                   saving_text(gpu, row->excess).text, place_of(row).text);
}

static void tell_sources(Document *out, const RankRows *rows) {
    enum { MOST_TOLD = 8 };
    Sentence list = {0};
    int count = 0;
    for (const RankRow *row = rows->at; row < rows->at + rows->count; row++)
        if (*row->source && count++ < MOST_TOLD)
            APPEND(list.text, "%s%d is %s", count > 1 ? ", " : "", row->rank, row->source);
    if (count > 0)
        say(out, 0, "The files give no ranks, so these numbers are only this report's: %s.",
            list.text)
            ->see_also = count > MOST_TOLD ? "ranks.csv has the rest." : NULL;
}

void tell_lateness(Document *out, const Explanation *explanation) {
    const RankRows *rows = &explanation->ranks;
    const GpuSummary *gpu = explanation->gpus;
    if (rows->count == 0)
        return;
    const RankRow *worst = slowest_rank(rows);
    bool all_meet = true;
    for (const RankRow *row = rows->at; row < rows->at + rows->count; row++)
        all_meet &= row->collectives > 0;
    Sentence line = {0};
    if (!all_meet)
        SET_TEXT(line.text, "Some ranks come to no collective in this window, so it does not show "
                            "who waits for whom.");
    else if (!isnan(worst->if_usual))
        tell_of_slow_ranks(&line, rows, gpu);
    else if (gpu->untraced - worst->alone >= WORTH_TELLING * gpu->untraced)
        tell_of_turns(&line, rows, gpu);
    else
        SET_TEXT(line.text, "These ranks come to their collectives together, so none of them holds "
                            "the others up.");
    if (rows->count < worst->world)
        APPEND(line.text,
               " Only %d of the job's %d ranks are here, and all of these may be waiting for "
               "another.",
               rows->count, worst->world);
    say(out, 0, "%s", line.text)->style = "advice";
    tell_sources(out, rows);
}

static bool is_among_latest(const RankRows *rows, const RankRow *row, int most) {
    int later = 0;
    for (const RankRow *other = rows->at; other < rows->at + rows->count; other++)
        later += other->late > row->late || (other->late == row->late && other < row);
    return later < most;
}

static void add_rank(Table *table, const Explanation *explanation, const RankRow *row) {
    const GpuSummary *gpu = explanation->gpus;
    const GpuSummary *own = gpu_numbered(explanation, row->gpu);
    double times[] = {row->late, row->waiting, row->moving, own ? own->compute : 0};
    add_row(table, 0);
    add_cell(table, label("%d", row->rank).text);
    add_cell(table, label("%d of %d", row->last_count, row->collectives).text);
    for (int i = 0; i < COUNT_OF(times); i++)
        add_cell(table, about_time(for_a_pass(gpu, times[i])).text);
    add_cell(table, percent_text(gpu, row->on_path).text);
}

void tell_ranks(Document *out, const Explanation *explanation, int most) {
    static const char *const headings[] = {"rank",       "comes last", "others wait", "it waits",
                                           "moves data", "computes",   "on the path"};
    const RankRows *rows = &explanation->ranks;
    if (rows->count == 0 || most == 0)
        return;
    add_heading(out, 1, "%s%s",
                rows->count > most ? label("The %d latest ranks", most).text : "Each rank",
                has_passes(explanation->gpus) ? " in a pass" : "");
    Table *table = add_table(out);
    for (int i = 0; i < COUNT_OF(headings); i++)
        add_column(table, headings[i], ALIGN_RIGHT, NULL);
    for (const RankRow *row = rows->at; row < rows->at + rows->count; row++)
        if (is_among_latest(rows, row, most))
            add_rank(table, explanation, row);
}
