// What a fanout experiment says when it is about stream controls, and not the number of streams.
#include "experiment/config/kinds.h"
#include "experiment/config/steps.h"
#include "report/kinds/shared.h"

#define LENGTH KEY_BIT(KEY_LENGTH)
#define URGENCY (KEY_BIT(KEY_PRIORITY) | KEY_BIT(KEY_SMS))
#define CHAINING (KEY_BIT(KEY_LAUNCH) | KEY_BIT(KEY_DEPENDENT_LAUNCH) | KEY_BIT(KEY_LEAD))
#define GROWS 2.0 // a latency's longest over its shortest

// The rows that differ from `like` only in length, the shortest first. Free the list.
static Rows by_length(Rows rows, const Row *like) {
    Rows line = rows_like(rows, like, LENGTH);
    rows_sort_by(&line, KEY_LENGTH);
    return line;
}

static void tell_cost_to_the_rest(Description *text, Rows rows, const Row *row) {
    Row plain = *row;
    plain.point.priority = plain.point.sms = 0;
    Rows same = rows_like(rows, &plain, 0);
    if (same.count > 0 && same.at[0] != row) {
        double change = 100 * (row->figures.wall.median / same.at[0]->figures.wall.median - 1);
        APPEND(text->text, " All the work takes %s.",
               change < 1 ? "no longer" : label("%.0f%% longer", change).text);
    }
    rows_free(&same);
}

static void tell_latency(Document *out, Rows rows, const Row *setting) {
    Rows line = by_length(rows, setting);
    const Row *first = line.at[0];
    const Row *last = line.at[line.count - 1];
    const Point *point = &first->point;
    int watched = control_stream(point->watch);
    Description text;
    SET_TEXT(text.text, "%s: %s",
             point_describe(point, idle_keys(point) & URGENCY ? KEY_BIT(KEY_LAUNCH) : URGENCY).text,
             about_time(first->figures.latency).text);
    if (last != first)
        APPEND(text.text, " at length %s, and %s at %s", length_of(first).text,
               about_time(last->figures.latency).text, length_of(last).text);
    APPEND(text.text, ".");
    tell_cost_to_the_rest(&text, rows, last);
    if (control_stream(point->priority) == watched && control_stream(point->sms) != watched &&
        last->figures.latency > GROWS * first->figures.latency &&
        last->verdict.limit == LIMIT_SM_RESOURCES)
        APPEND(text.text, " A priority wins an SM only when a running block ends, so it fails "
                          "behind long blocks.");
    say(out, 2, "%s", text.text);
    rows_free(&line);
}

static void conclude_latency(Document *out, Rows rows) {
    int watched = control_stream(rows.at[0]->point.watch);
    if (watched == NONE) {
        say(out, 0, "No stream is watched.");
        return;
    }
    say(out, 0,
        "From the call for its first work to the end of its last, stream %d takes:", watched);
    Rows settings = rows_distinct(rows, LENGTH);
    for (int i = 0; i < settings.count; i++)
        tell_latency(out, rows, settings.at[i]);
    rows_free(&settings);
}

static double chain_work(const Row *row) {
    return (double)row->point.repeat * row->figures.kernel;
}

// The time that each kernel of a chain adds to its own length, or with dependent launch takes off
// it.
static double cost_each(const Row *row) {
    return (row->figures.wall.median - chain_work(row)) / (double)row->point.repeat;
}

static void conclude_chain(Document *out, Rows rows) {
    Rows line = by_length(rows, rows.at[0]);
    Rows ways = rows_like(rows, line.at[0], CHAINING);
    Rows longest = rows_like(rows, line.at[line.count - 1], CHAINING);
    say(out, 0, "The chain has %ld kernel%s of %s, or %s of work. It takes:",
        (long)line.at[0]->point.repeat, plural(line.at[0]->point.repeat),
        about_time(line.at[0]->figures.kernel).text, about_time(chain_work(line.at[0])).text);
    for (int i = 0; i < ways.count; i++)
        say(out, 2, "%s: %s, so each kernel takes %s %s than alone.",
            point_describe(&ways.at[i]->point, CHAINING).text,
            about_time(ways.at[i]->figures.wall.median).text,
            about_time(fabs(cost_each(ways.at[i]))).text,
            cost_each(ways.at[i]) < 0 ? "less" : "more");
    if (ways.count > 1 && line.count > 1)
        say(out, 0, "The quickest way is %.2fx as fast as the first at length %s, and %.2fx at %s.",
            ways.at[0]->figures.wall.median / rows_quickest(ways)->figures.wall.median,
            length_of(ways.at[0]).text,
            longest.at[0]->figures.wall.median / rows_quickest(longest)->figures.wall.median,
            length_of(longest.at[0]).text);
    rows_free(&line);
    rows_free(&ways);
    rows_free(&longest);
}

static void conclude_signals(Document *out, Rows rows) {
    const Row *best = rows.at[0];
    for (int i = 1; i < rows.count; i++)
        best = rows.at[i]->speedup > best->speedup ? rows.at[i] : best;
    Steps steps = point_steps(&best->point);
    if (!has_step(&steps, DO_WAIT)) {
        say(out, 0, "There are no waits between the streams.");
        return;
    }
    Description text;
    SET_TEXT(text.text,
             "%s longest chain of work through the waits needs %s, and the run takes %s.",
             rows.count > 1 ? label("At length %s, the", length_of(best).text).text : "The",
             about_time(best->verdict.ideal).text, about_time(best->figures.wall.median).text);
    if (!isnan(best->speedup))
        APPEND(text.text, " On one stream it takes %s, so the streams are %.1fx as fast%s.",
               about_time(best->figures.serial).text, best->speedup,
               rows.count > 1 ? ", which is the most at any length" : "");
    if (best->verdict.limit == LIMIT_NONE)
        APPEND(text.text, " The waits leave little to win: only a shorter chain would be quicker.");
    say(out, 0, "%s", text.text);
}

static bool watches(const Sweep *sweep) {
    for (int i = 0; i < sweep->good.count; i++)
        if (sweep->good.at[i]->point.watch)
            return true;
    return false;
}

static bool is_a_chain(const Sweep *sweep) {
    bool repeats = false;
    for (int i = 0; i < sweep->good.count; i++) {
        const Point *point = &sweep->good.at[i]->point;
        Steps steps = point_steps(point);
        if (point->streams > 1 || steps.count > 1 || !has_step(&steps, DO_KERNEL))
            return false;
        repeats |= point->repeat > 1;
    }
    return repeats;
}

static bool has_waits(const Sweep *sweep) {
    for (int i = 0; i < sweep->good.count; i++) {
        Steps steps = point_steps(&sweep->good.at[i]->point);
        if (has_step(&steps, DO_WAIT))
            return true;
    }
    return false;
}

bool conclude_controls(Document *out, const Sweep *sweep) {
    if (watches(sweep))
        conclude_each(out, sweep, LENGTH | URGENCY, conclude_latency);
    else if (is_a_chain(sweep))
        conclude_each(out, sweep, LENGTH | CHAINING, conclude_chain);
    else if (has_waits(sweep) && !(sweep->swept & KEY_BIT(KEY_STREAMS)))
        conclude_each(out, sweep, LENGTH, conclude_signals);
    else
        return false;
    return true;
}

static void write_latency_figure(FILE *out, const Row *row) {
    fprintf(out, "%f", row->figures.latency);
}

static const Curves latency_curves = {
    .title = "How soon the watched stream answers, against how long a block lasts",
    .y_name = "latency",
    .y_format = "%.0f us",
    .x = KEY_LENGTH,
    .named = KEY_WATCH,
    .write_figures = write_latency_figure,
    .logarithmic = true,
};

static void write_chain_figures(FILE *out, const Row *row) {
    fprintf(out, "%f 1", row->figures.wall.median / chain_work(row));
}

static const Curves chain_curves = {
    .title = "A chain of kernels that need each other's results",
    .y_name = "its time, over the sum of their lengths",
    .y_format = "%gx",
    .guides = {"no gaps and no overlap"},
    .x = KEY_LENGTH,
    .named = KEY_LAUNCH,
    .write_figures = write_chain_figures,
};

const Graph latency_graph = {"latency", .applies = watches, .curves = &latency_curves};
const Graph chain_graph = {"chain", .applies = is_a_chain, .curves = &chain_curves};
