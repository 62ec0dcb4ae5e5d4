#include "results/sweep.h"

#include <string.h>

#include "base/alloc.h"
#include "experiment/config/kinds.h"
#include "experiment/config/launch.h"

void sweep_free(Sweep *sweep) {
    free(sweep->all.at);
    free(sweep->good.at);
    *sweep = (Sweep){0};
}

KeySet rows_swept(Rows rows) {
    KeySet swept = 0;
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        const Point *first = NULL;
        for (int i = 0; i < rows.count && !(swept & KEY_BIT(id)); i++) {
            const Point *point = &rows.at[i]->point;
            if (idle_keys(point) & KEY_BIT(id))
                continue;
            first = first ? first : point;
            if (points_differ_in(first, point, id))
                swept |= KEY_BIT(id);
        }
    }
    return swept;
}

bool sweep_next(Sweep *sweep, const Results *results) {
    const Row *end = results->rows + results->row_count;
    const Row *first = sweep->results ? sweep->after : results->rows;
    int index = sweep->results ? sweep->index + 1 : 0;
    sweep_free(sweep);
    if (first == end)
        return false;
    Sweep next = {results, first->point.experiment, index, .kind = (KindId)first->point.kind};
    for (const Row *row = first;
         row < end && row->point.kind == next.kind && strcmp(row->point.experiment, next.name) == 0;
         row++) {
        PUSH(next.all.at, next.all.count, row);
        next.is_in_doubt |= row->broken_law != LAW_NONE;
        if (row_has_figures(row))
            PUSH(next.good.at, next.good.count, row);
    }
    next.swept = rows_swept(next.all);
    next.after = first + next.all.count;
    next.alone = next.all.count == results->row_count;
    *sweep = next;
    return true;
}

bool sweep_is_chosen(const Sweep *sweep, const char *only) {
    return !only || strcasecmp(sweep->name, only) == 0;
}

bool has_experiment(const Results *results, const char *name, Error *error) {
    const char **names = NEW(const char *, results->row_count + 2);
    names[0] = results->explanation ? results->meta.program : NULL;
    Sweep sweep = {0};
    while (sweep_next(&sweep, results))
        names[sweep.index] = sweep.name;
    int index = NONE;
    bool found = !name || choose_word(names, name, "section", &index, error);
    free(names);
    return found;
}

void rows_free(Rows *rows) {
    free(rows->at);
    *rows = (Rows){0};
}

static bool are_alike(const Row *a, const Row *b, KeySet loose) {
    return (point_differences(&a->point, &b->point) & ~loose) == 0;
}

Rows rows_like(Rows rows, const Row *like, KeySet loose) {
    Rows found = {0};
    for (int i = 0; i < rows.count; i++)
        if (are_alike(rows.at[i], like, loose))
            PUSH(found.at, found.count, rows.at[i]);
    return found;
}

Rows rows_distinct(Rows rows, KeySet loose) {
    Rows found = {0};
    for (int i = 0; i < rows.count; i++) {
        int seen = found.count - 1;
        while (seen >= 0 && !are_alike(found.at[seen], rows.at[i], loose))
            seen--;
        if (seen < 0)
            PUSH(found.at, found.count, rows.at[i]);
    }
    return found;
}

// Empty kernels, a gate and a single stream make poor examples, so anything else comes before them.
static int fitness_as_example(const Point *point) {
    return 4 * (!launch_of(point)->gated) + 2 * (point->streams > 1) + (point->work.length > 0);
}

static int worst_first(const void *left, const void *right) {
    const Row *a = *(const Row *const *)left;
    const Row *b = *(const Row *const *)right;
    if (fitness_as_example(&a->point) != fitness_as_example(&b->point))
        return fitness_as_example(&b->point) - fitness_as_example(&a->point);
    // Cross-multiplied wall time over ideal time, as the ideal may be 0.
    double excess =
        b->figures.wall.median * a->verdict.ideal - a->figures.wall.median * b->verdict.ideal;
    return excess != 0 ? (excess > 0) - (excess < 0) : a->number - b->number;
}

Rows rows_with_findings(Rows rows) {
    Rows worst = {0};
    for (int i = 0; i < rows.count; i++) {
        const Verdict *verdict = &rows.at[i]->verdict;
        if (verdict->limit == LIMIT_NONE || (int)verdict->limit == NONE)
            continue;
        int same = 0;
        while (same < worst.count && (worst.at[same]->verdict.limit != verdict->limit ||
                                      worst.at[same]->verdict.detail != verdict->detail))
            same++;
        if (same == worst.count)
            PUSH(worst.at, worst.count, rows.at[i]);
        else if (worst_first(&rows.at[i], &worst.at[same]) < 0)
            worst.at[same] = rows.at[i];
    }
    if (worst.count > 1)
        qsort(worst.at, (size_t)worst.count, sizeof *worst.at, worst_first);
    return worst;
}

static int compare_by_key(const void *left, const void *right, void *key) {
    const Row *one = *(const Row *const *)left;
    const Row *another = *(const Row *const *)right;
    int64_t a = point_amount(&one->point, *(KeyId *)key);
    int64_t b = point_amount(&another->point, *(KeyId *)key);
    return a != b ? (a > b) - (a < b) : one->number - another->number;
}

void rows_sort_by(Rows *rows, KeyId key) {
    if (rows->count > 1)
        qsort_r(rows->at, (size_t)rows->count, sizeof *rows->at, compare_by_key, &key);
}

void rows_keep_largest(Rows *rows, KeyId key) {
    int64_t largest = 0;
    int kept = 0;
    for (int i = 0; i < rows->count; i++) {
        int64_t value = point_amount(&rows->at[i]->point, key);
        if (value > largest) {
            largest = value;
            kept = 0;
        }
        if (value == largest)
            rows->at[kept++] = rows->at[i];
    }
    rows->count = kept;
}

void rows_thin(Rows *rows, int most) {
    if (rows->count <= most)
        return;
    for (int i = 0; i < most; i++)
        rows->at[i] =
            rows->at[most > 1 ? (long)i * (rows->count - 1) / (most - 1) : rows->count - 1];
    rows->count = most;
}

const Row *rows_quickest(Rows rows) {
    const Row *quickest = NULL;
    for (int i = 0; i < rows.count; i++)
        if (!quickest || rows.at[i]->figures.wall.median < quickest->figures.wall.median)
            quickest = rows.at[i];
    return quickest;
}

const Row *quickest_with(Rows rows, KeyId key, int64_t value) {
    Rows found = {0};
    for (int i = 0; i < rows.count; i++)
        if (point_get(&rows.at[i]->point, key) == value)
            PUSH(found.at, found.count, rows.at[i]);
    const Row *quickest = rows_quickest(found);
    rows_free(&found);
    return quickest;
}

const Row *sweep_featured(const Sweep *sweep) {
    if (!kinds[sweep->kind].judged)
        return rows_quickest(sweep->good);
    Rows findings = rows_with_findings(sweep->good);
    const Row *featured =
        findings.count > 0 ? findings.at[0] : sweep->good.at[sweep->good.count - 1];
    rows_free(&findings);
    return featured;
}
