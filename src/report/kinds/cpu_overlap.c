// "Does the GPU run while my CPU works?"
#include "base/clock.h"
#include "experiment/config/steps.h"
#include "report/kind.h"

typedef struct {
    double cpu, gpu;
} SideTimes;

static SideTimes sides_of(const Row *row) {
    SideTimes sides = {.gpu = row->verdict.ideal};
    Steps steps = point_steps(&row->point);
    for (const Step *step = steps.at; step < steps.at + steps.count; step++)
        sides.cpu += step->action == DO_CPU ? ns_to_us(step->work.length) : 0;
    return sides;
}

static double longer_side(const Row *row) {
    SideTimes sides = sides_of(row);
    return fmax(sides.cpu, sides.gpu);
}

static double both_sides(const Row *row) {
    SideTimes sides = sides_of(row);
    return sides.cpu + sides.gpu;
}

static bool overlaps(const Row *row) {
    return row->figures.wall.median < (longer_side(row) + both_sides(row)) / 2;
}

static bool was_held(const Row *row) {
    return row->verdict.limit == LIMIT_LAUNCH_HELD || row->verdict.second == LIMIT_LAUNCH_HELD;
}

// Overlap saves the most where the two sides are even.
static const Row *most_telling(Rows rows) {
    const Row *best = rows.at[0];
    for (int i = 1; i < rows.count; i++)
        if (longer_side(rows.at[i]) / both_sides(rows.at[i]) < longer_side(best) / both_sides(best))
            best = rows.at[i];
    return best;
}

static void tell_variant(Document *out, const Row *row) {
    const char *outcome = was_held(row)   ? "the launch is held back"
                          : overlaps(row) ? "they overlap"
                                          : "they do not overlap";
    say(out, 2,
        "%s: %s. The kernel starts %s after the first call. The total is %s, against %s for the "
        "longer side and %s for the sum.",
        row->point.steps, outcome, about_time(row->figures.started).text,
        about_time(row->figures.wall.median).text, about_time(longer_side(row)).text,
        about_time(both_sides(row)).text);
}

static void tell_holding(Document *out, Rows variants) {
    bool held = false;
    const Row *overlapping = NULL;
    for (int i = variants.count - 1; i >= 0; i--) {
        held |= was_held(variants.at[i]);
        overlapping = overlaps(variants.at[i]) ? variants.at[i] : overlapping;
    }
    if (!held) {
        say(out, 0, "%s",
            overlapping ? "Yes: the GPU runs while the CPU works, as long as nothing waits for it "
                          "first. No launch was held back."
                        : "No: something before the CPU's work waits for the GPU, such as a sync, "
                          "a pageable copy or a launch that blocks.");
        return;
    }
    say(out, 0,
        "This driver holds a launch back until a later call flushes it, as Windows' is reported to "
        "do. This finding is unconfirmed on Windows.");
    if (overlapping)
        say(out, 2, "The cure is the call after the launch in: %s.", overlapping->point.steps);
    else
        say(out, 2, "Nothing here cured it. Try an event or query step right after the kernel.");
}

static void conclude_setting(Document *out, Rows rows) {
    const Row *telling = most_telling(rows);
    Rows variants = rows_like(rows, telling, KEY_BIT(KEY_STEPS));
    SideTimes sides = sides_of(telling);
    // Launching and joining cost tens of microseconds, which would pass for a lack of overlap.
    if (fmin(sides.cpu, sides.gpu) < 100) {
        say(out, 0,
            "The CPU's work and the kernel must both last 100 us or more to tell whether they "
            "overlap.");
    } else {
        say(out, 0, "At %s, where overlap has the most to gain:",
            point_describe(&telling->point, KEY_BIT(KEY_CPU_TIME)).text);
        for (int i = 0; i < variants.count; i++)
            tell_variant(out, variants.at[i]);
        tell_holding(out, variants);
    }
    rows_free(&variants);
}

static void conclude(Document *out, const Sweep *sweep) {
    conclude_each(out, sweep, KEY_BIT(KEY_STEPS) | KEY_BIT(KEY_CPU_TIME), conclude_setting);
}

static void write_figures(FILE *out, const Row *row) {
    fprintf(out, "%f %f %f", row->figures.wall.median / 1e3, both_sides(row) / 1e3,
            longer_side(row) / 1e3);
}

static const Curves curves = {
    .title = "A kernel, and work on the CPU",
    .y_name = "total time",
    .y_format = "%g ms",
    .guides = {"the sum: no overlap", "the longer: full overlap"},
    .x = KEY_CPU_TIME,
    .named = KEY_STEPS,
    .write_figures = write_figures,
};

static Label longer_cell(const Row *row) {
    return time_cell(row_has_figures(row) ? longer_side(row) : NAN);
}

static Label sum_cell(const Row *row) {
    return time_cell(both_sides(row));
}

static const Column longer_column = {
    "max", "the longer of the CPU's work and the GPU's: full overlap", .cell = longer_cell};
static const Column sum_column = {"sum", "the two together: no overlap", .cell = sum_cell};
static const Column started_column = {"started", "from the first call to the kernel's start",
                                      ROW_FIGURE(figures.started)};

const KindReport cpu_overlap_kind = {
    .columns = COLUMNS(&wall_column, &interval_column, &predicted_column, &longer_column,
                       &sum_column, &started_column),
    .conclude = conclude,
    .graphs = GRAPHS(&(const Graph){"overlap", .curves = &curves}),
};
