#include "report/ladder.h"

#include <stdarg.h>

#include "base/alloc.h"
#include "experiment/config/kinds.h"
#include "report/columns.h"
#include "report/graph.h"
#include "report/prose.h"

enum { MOST_RUNGS = 80 };

EMBED(ladder_script, "plots/ladder.gp");

void ladder_add(Ladder *ladder, Rung rung, const char *name_format, ...) {
    va_list arguments;
    va_start(arguments, name_format);
    format_into(rung.name, sizeof rung.name, name_format, arguments);
    va_end(arguments);
    PUSH(ladder->rungs, ladder->count, rung);
}

static void thin(FILE *out, Ladder *ladder) {
    if (ladder->count <= MOST_RUNGS)
        return;
    plot_share_shown(out, MOST_RUNGS, ladder->count, "bars");
    for (int i = 0; i < MOST_RUNGS; i++)
        ladder->rungs[i] = ladder->rungs[(long)i * (ladder->count - 1) / (MOST_RUNGS - 1)];
    ladder->count = MOST_RUNGS;
}

void write_ladder(FILE *out, const Sweep *sweep, Ladder *ladder) {
    thin(out, ladder);
    plot_caption(out, sweep, sweep->good.at[0],
                 kinds[sweep->kind].shown & KEY_BIT(KEY_LENGTH) & ~sweep->swept);
    plot_text(out, "what", ladder->title);
    fprintf(out, "rung_count = %d\narray groups[3]\narray mark_names[2]\n", ladder->count);
    fputs("set ytics ()\nset y2tics ()\n", out);
    for (int i = 0; i < COUNT_OF(ladder->groups); i++)
        plot_element(out, "groups", i, ladder->groups[i]);
    for (int i = 0; i < COUNT_OF(ladder->marks); i++)
        plot_element(out, "mark_names", i, ladder->marks[i]);
    for (int i = 0; i < ladder->count; i++) {
        plot_tick(out, "y", ladder->rungs[i].name, i + 1);
        plot_tick(out, "y2", time_cell(ladder->rungs[i].bar).text, i + 1);
    }
    fputs("$rungs << END\n", out);
    for (int i = 0; i < ladder->count; i++) {
        const Rung *rung = &ladder->rungs[i];
        fprintf(out, "%d %d %f %f %f\n", i + 1, rung->group + 1, rung->bar, rung->marks[0],
                rung->marks[1]);
    }
    fputs("END\n", out);
    free(ladder->rungs);
}
