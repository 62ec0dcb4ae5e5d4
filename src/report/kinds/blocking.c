// "Which calls block?"
#include "experiment/config/calls.h"
#include "experiment/config/kinds.h"
#include "experiment/figures/own_figures.h"
#include "report/kind.h"
#include "report/ladder.h"

#define VARIANT_KEYS (KEY_BIT(KEY_BYTES) | KEY_BIT(KEY_HOST_MEMORY))

static Behaviour behaviour_in(const Row *row) {
    return (Behaviour)own_figure(row, BLOCKING_BEHAVIOUR);
}

static void append_variant(char *text, size_t size, const Row *row, KeySet named) {
    const char *before = "";
    for (int id = KEY_COUNT - 1; id >= 0; id--) {
        if (!(named & ~idle_keys(&row->point) & KEY_BIT(id)))
            continue;
        append(text, size, "%s%s", before,
               KEY_BIT(id) & VARIANT_KEYS ? point_value(&row->point, id).text
                                          : point_describe(&row->point, KEY_BIT(id)).text);
        before = " ";
    }
}

// Names the variants of a call only where they do not all behave alike.
static void append_call(char *list, size_t size, Rows variants, Behaviour behaviour) {
    char names[sizeof(Description)] = "";
    int count = 0;
    for (int i = 0; i < variants.count; i++)
        if (behaviour_in(variants.at[i]) == behaviour) {
            APPEND(names, "%s", count++ ? "; " : "");
            append_variant(names, sizeof names, variants.at[i], VARIANT_KEYS);
        }
    if (count > 0)
        append(list, size, "%s%s", *list ? ", " : "", call_names[variants.at[0]->point.call]);
    if (count > 0 && count < variants.count)
        append(list, size, " (%s)", names);
}

static void tell_calls(Document *out, Rows rows, Behaviour behaviour, const char *heading) {
    char list[4096] = "";
    Rows calls = rows_distinct(rows, VARIANT_KEYS);
    for (int i = 0; i < calls.count; i++) {
        Rows variants = rows_like(rows, calls.at[i], VARIANT_KEYS);
        append_call(list, sizeof list, variants, behaviour);
        rows_free(&variants);
    }
    rows_free(&calls);
    if (!*list)
        return;
    say(out, 0, "%s", heading);
    say(out, 2, "%s.", list);
}

static void conclude_setting(Document *out, Rows rows) {
    if (rows.at[0]->point.startup.launch_blocking)
        say(out, 0,
            "Launches block, so the running kernel's own launch, on another thread, has not "
            "returned. Other calls can wait for that too.");
    tell_calls(out, rows, BEHAVIOUR_WAITS,
               "These wait for the running kernel, so keep them out of a loop that feeds streams:");
    tell_calls(out, rows, BEHAVIOUR_SLOW, "These do not wait, but are slow by themselves:");
    tell_calls(out, rows, BEHAVIOUR_AT_ONCE, "These return at once:");
}

static void conclude(Document *out, const Sweep *sweep) {
    conclude_each(out, sweep, VARIANT_KEYS | KEY_BIT(KEY_CALL), conclude_setting);
}

static bool write_graph(FILE *out, const Sweep *sweep, Error *error) {
    (void)error;
    Ladder ladder = {"How long each call holds the host behind a running kernel",
                     {"returns at once", "slow", "waits for the device"},
                     .marks = {"on an idle device", "behind a longer kernel"}};
    for (int i = 0; i < sweep->good.count; i++) {
        const Row *row = sweep->good.at[i];
        char variant[sizeof(Description)] = "";
        append_variant(variant, sizeof variant, row,
                       (sweep->swept | VARIANT_KEYS) & ~KEY_BIT(KEY_CALL));
        Rung rung = {.group = (int)behaviour_in(row),
                     row->figures.wall.median,
                     {own_figure(row, BLOCKING_IDLE), own_figure(row, BLOCKING_BEHIND_LONG)}};
        ladder_add(&ladder, rung, "%s%s%s", call_names[row->point.call], *variant ? ", " : "",
                   variant);
    }
    write_ladder(out, sweep, &ladder);
    return true;
}

static Label behaviour_cell(const Row *row) {
    return label("%s", row_has_figures(row) ? behaviour_names[behaviour_in(row)] : "");
}

static const Column idle_column = {"idle", "the call's time on an idle device",
                                   OWN_FIGURE(BLOCKING_IDLE)};
static const Column behind_column = {"behind", "its time behind a kernel of this length",
                                     ROW_FIGURE(figures.wall.median)};
static const Column longer_column = {"longer",
                                     "its time behind a kernel at least four times as long",
                                     OWN_FIGURE(BLOCKING_BEHIND_LONG)};
static const Column behaviour_column = {
    "behaviour", "waits, if its time grows with the kernel; or else slow, from 30 us up",
    .cell = behaviour_cell, .left_aligned = true};

const KindReport blocking_kind = {
    .columns = COLUMNS(&idle_column, &behind_column, &longer_column, &behaviour_column),
    .conclude = conclude,
    .graphs = GRAPHS(&(const Graph){"blocking", ladder_script, .write_data = write_graph}),
};
