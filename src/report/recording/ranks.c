// What the report says of a job's ranks: who holds whom up, and a row for each.
#include <string.h>

#include "base/alloc.h"
#include "report/prose.h"
#include "report/recording/recording.h"

#define WORTH_TELLING 0.02 // of the window

const RankRow *rank_on(const Explanation *explanation, int gpu) {
    const RankRows *rows = &explanation->ranks;
    for (const RankRow *row = rows->at; row < rows->at + rows->count; row++)
        if (row->gpu == gpu)
            return row;
    return NULL;
}

static Sentence place_of(const RankRow *row) {
    Sentence place = {0};
    add_place_name(&place, strncmp(row->name, BEFORE, strlen(BEFORE)) == 0 ? "" : "in ", row->name,
                   row->cause);
    if (tells_more(row->range, row->name))
        add_place_name(&place, ", within ", row->range, CAUSE_HOST);
    APPEND(place.text, " (%s", cause_names[row->cause]);
    if (*row->file)
        APPEND(place.text, ", %s%s", basename(row->file),
               row->line > 0 ? label(":%d", row->line).text : "");
    APPEND(place.text, ")");
    return place;
}

static void tell_if_usual(Sentence *line, const GpuSummary *gpu, const RankRow *worst) {
    if (worst->if_usual >= WORTH_TELLING * gpu->untraced)
        APPEND(
            line->text,
            " If rank %d were like the median rank, %s is predicted to take %s, which is %s less.",
            worst->rank, has_passes(gpu) ? "a pass" : "the window",
            about_time(for_a_pass(gpu, gpu->untraced - worst->if_usual)).text,
            percent_text(gpu, worst->if_usual).text);
    else
        APPEND(line->text, " Little would be won if rank %d were like the median rank.",
               worst->rank);
}

void tell_lateness(FILE *out, const Results *results) {
    const RankRows *rows = &results->explanation->ranks;
    const GpuSummary *gpu = results->explanation->gpus;
    if (rows->count == 0)
        return;
    const RankRow *worst = latest_rank(rows);
    double late = 0;
    for (const RankRow *row = rows->at; row < rows->at + rows->count; row++)
        late += row->late;
    if (!(late >= WORTH_TELLING * gpu->untraced)) {
        say(out, 0, "The ranks come to their collectives together, so none holds the others up.");
        return;
    }
    Sentence line;
    bool is_alone = worst->late >= ONE_RANKS_SHARE * late;
    if (is_alone)
        SET_TEXT(line.text,
                 "Rank %d holds the others up. It comes last to %d of its %d collectives, "
                 "and they wait %s for it.",
                 worst->rank, worst->last_count, worst->collectives,
                 saving_text(gpu, worst->late).text);
    else
        SET_TEXT(line.text,
                 "The ranks take turns at being late, and the others wait %s for them. "
                 "Rank %d causes the most of that, %.0f%%.",
                 saving_text(gpu, late).text, worst->rank, 100 * worst->late / late);
    if ((int)worst->cause != NONE && worst->excess >= WORTH_TELLING * gpu->untraced)
        APPEND(line.text, " %s spends %s more than the median rank %s.",
               is_alone ? "It" : "The critical path", saving_text(gpu, worst->excess).text,
               place_of(worst).text);
    tell_if_usual(&line, gpu, worst);
    say(out, 0, "%s", line.text);
}

const char *const rank_headings[RANK_COLUMNS] = {
    "rank", "comes last", "others wait", "it waits", "moves data", "computes", "on the path"};

static bool is_among_latest(const RankRows *rows, const RankRow *row, int most) {
    int later = 0;
    for (const RankRow *other = rows->at; other < rows->at + rows->count; other++)
        later += other->late > row->late || (other->late == row->late && other < row);
    return later < most;
}

bool rank_cells(const Explanation *explanation, int index, int most, Label cells[RANK_COLUMNS]) {
    const GpuSummary *gpu = explanation->gpus;
    const RankRow *row = &explanation->ranks.at[index];
    const GpuSummary *own = gpu_numbered(explanation, row->gpu);
    double times[] = {row->late, row->waiting, row->moving, own ? own->compute : 0};
    cells[0] = label("%d", row->rank);
    cells[1] = label("%d of %d", row->last_count, row->collectives);
    for (int i = 0; i < COUNT_OF(times); i++)
        cells[2 + i] = about_time(for_a_pass(gpu, times[i]));
    cells[RANK_COLUMNS - 1] = percent_text(gpu, row->on_path);
    return is_among_latest(&explanation->ranks, row, most);
}
