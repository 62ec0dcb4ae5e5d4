#include "report/ladder.h"

#include <stdarg.h>

#include "base/alloc.h"
#include "kinds/kinds.h"

EMBED(ladder_script, "plots/ladder.gp");

void ladder_add(Ladder *ladder, Rung rung, const char *name_format, ...) {
    va_list arguments;
    va_start(arguments, name_format);
    vsnprintf(rung.name, sizeof rung.name, name_format, arguments);
    va_end(arguments);
    if (ladder->count < MOST_RUNGS)
        ladder->rungs[ladder->count++] = rung;
}

void write_ladder(FILE *out, const Study *study, const Ladder *ladder) {
    plot_caption(out, study, study->good.at[0],
                 kinds[study->kind]->shown & KEY_BIT(KEY_LENGTH) & ~study->swept);
    plot_text(out, "what", ladder->title);
    fprintf(out,
            "rung_count = %d\narray names[rung_count]\narray figures[rung_count]\narray "
            "groups[3]\narray mark_names[2]\n",
            ladder->count);
    for (int i = 0; i < COUNT_OF(ladder->groups); i++)
        plot_element(out, "groups", i, ladder->groups[i]);
    for (int i = 0; i < COUNT_OF(ladder->marks); i++)
        plot_element(out, "mark_names", i, ladder->marks[i]);
    for (int i = 0; i < ladder->count; i++) {
        plot_element(out, "names", i, ladder->rungs[i].name);
        plot_element(out, "figures", i, time_cell(ladder->rungs[i].bar).text);
    }
    fputs("$rungs << END\n", out);
    for (int i = 0; i < ladder->count; i++) {
        const Rung *rung = &ladder->rungs[i];
        fprintf(out, "%d %d %f %f %f\n", i + 1, rung->group + 1, rung->bar, rung->marks[0],
                rung->marks[1]);
    }
    fputs("END\n", out);
}
