// The graphs of a comparison, with a line for each run.
#include "compare/match.h"

#include "base/alloc.h"
#include "experiment/config/kinds.h"
#include "report/machine.h"

EMBED(overlay_script, "plots/overlay.gp");

// What a graph is given, with the runs behind it.
typedef struct {
    Sweep sweep;
    const Results *runs;
    const Matching *matching;
} Overlay;

static void write_walls(FILE *out, const Row *row) {
    const Match *match = (const Match *)row;
    for (int run = 0; run < MOST_RUNS; run++)
        fprintf(out, "%f ",
                match->twins[run] && row_has_figures(match->twins[run])
                    ? match->twins[run]->figures.wall.median
                    : NAN);
}

// Of the keys that the kind's table always shows, the last that is a number.
static KeyId natural_axis(KindId kind) {
    for (int id = KEY_COUNT - 1; id >= 0; id--)
        if ((kinds[kind].shown & KEY_BIT(id)) && key_is_number((KeyId)id))
            return (KeyId)id;
    return KEY_KIND;
}

// The settings come before the folder, as a long name is cut at its end.
static void write_run_name(FILE *out, const Overlay *overlay, int run) {
    const Results *results = &overlay->runs[run];
    char name[sizeof(Path)];
    SET_TEXT(name, "%c: %s", run_letter(run), provenance(&results->meta).text);
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        const Match *match = matching_difference(overlay->matching, run, id);
        if (match)
            APPEND(name, ", %s", point_describe(&match->twins[run]->point, KEY_BIT(id)).text);
    }
    APPEND(name, ", in %s", results->folder);
    plot_element(out, "runs", run, name);
}

static bool write_overlay(FILE *out, const Sweep *sweep, Error *error) {
    (void)error;
    const Overlay *overlay = (const Overlay *)sweep;
    fprintf(out, "run_count = %d\narray runs[run_count]\n", overlay->matching->run_count);
    for (int run = 0; run < overlay->matching->run_count; run++)
        write_run_name(out, overlay, run);
    write_lines(out, sweep, swept_number(sweep, natural_axis(sweep->kind)), KEY_KIND, write_walls);
    return true;
}

Drawing overlay_draw(const Matching *matching, const Results *runs, const char *folder,
                     Error *error) {
    Results place = {folder, .meta = runs->meta};
    Overlay overlay = {*matching->baseline, runs, matching};
    Sweep *sweep = &overlay.sweep;
    sweep->results = &place;
    sweep->good = (Rows){0};
    for (int i = 0; i < matching->count; i++)
        if (row_has_figures(&matching->matches[i].row))
            PUSH(sweep->good.at, sweep->good.count, &matching->matches[i].row);
    sweep->swept = rows_swept(sweep->good);
    Drawing drawing =
        sweep->good.count > 0
            ? graph_draw(&(Graph){"compare", overlay_script, .write_data = write_overlay}, sweep,
                         error)
            : DRAWN;
    rows_free(&sweep->good);
    return drawing;
}
