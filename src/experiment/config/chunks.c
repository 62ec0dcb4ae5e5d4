#include "experiment/config/chunks.h"

#include <math.h>
#include <sys/param.h>

#include "experiment/config/kinds.h"

enum { LONGEST_SECOND_SIDE = 65535 };

static int64_t common_factor(int64_t a, int64_t b) {
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

// The least multiple of `unit` that, times `times`, is divisible by `divisor`.
static int64_t widened(int64_t unit, int64_t times, int64_t divisor) {
    int64_t step = divisor / common_factor(times, divisor);
    double multiple = (double)unit * (double)step / (double)common_factor(unit, step);
    return (int64_t)fmin(round(multiple), (double)MOST_ITEMS);
}

// Clusters must tile the side of the grid that follows the chunk.
static int64_t cluster_along(const Work *launch) {
    Extent cluster = extent_of(launch->cluster, launch->cluster_sides);
    return chunk_grid_of(launch->grid).across ? cluster.y : cluster.x;
}

static int64_t unit_for(const Inputs *inputs, const Work *launch) {
    int64_t block = formula_block(launch);
    int64_t unit = 1;
    if (launch->grid >= CHUNK_GRID) {
        Formula grid = chunk_grid_of(launch->grid).formula;
        unit = widened(unit, grid.times, formula_divisor(grid, block) * cluster_along(launch));
    }
    for (const Input *input = inputs->values; input < inputs->values + inputs->value_count; input++)
        if (input->formula.of == OF_COUNT || input->formula.of == OF_OFFSET)
            unit = widened(unit, input->formula.times,
                           formula_divisor(input->formula, block) *
                               (input->count > 0 ? CHUNK_ALIGNMENT / input->type->size : 1));
    return unit;
}

Chunks chunks_of(const Point *point) {
    if (!is_own_pipeline(point))
        return (Chunks){.unit = 1};
    Inputs inputs = inputs_of(point, KERNEL_OWN);
    return (Chunks){point->items, unit_for(&inputs, &point->work), (int)point->chunks,
                    (int)point->streams, point->work};
}

static int64_t start_of(const Chunks *chunks, int index) {
    int64_t units = howmany(chunks->items, chunks->unit);
    int64_t before = index * (units / chunks->count) + MIN(index, units % chunks->count);
    return MIN(chunks->items, before * chunks->unit);
}

Chunk chunk_at(const Chunks *chunks, int index) {
    if (chunks->count == 0)
        return (Chunk){0};
    int64_t offset = start_of(chunks, index);
    return (Chunk){offset, start_of(chunks, index + 1) - offset};
}

int64_t formula_in(const Chunks *chunks, Formula formula, Chunk chunk) {
    int64_t amount = formula.of == OF_COUNT    ? chunk.count
                     : formula.of == OF_OFFSET ? chunk.offset
                                               : chunks->items;
    return formula_value(formula, amount, formula_block(&chunks->launch));
}

Chunk chunk_elements(const Chunks *chunks, const Input *buffer, Chunk chunk) {
    if (!input_is_cut(buffer))
        return (Chunk){0, buffer->count};
    return (Chunk){formula_value(buffer->formula, chunk.offset, formula_block(&chunks->launch)),
                   formula_in(chunks, buffer->formula, chunk)};
}

static int64_t blocks_along(const Chunks *chunks, Chunk chunk) {
    return formula_in(chunks, chunk_grid_of(chunks->launch.grid).formula, chunk);
}

Work chunk_launch(const Chunks *chunks, Chunk chunk) {
    Work launch = chunks->launch;
    if (launch.grid < CHUNK_GRID)
        return launch;
    int64_t across = chunk_grid_of(launch.grid).across;
    int64_t along = MIN(blocks_along(chunks, chunk), INT32_MAX);
    launch.grid = MAX(1, across) * along;
    launch.grid_sides = across && along > 1 ? (Sides){(int32_t)along, 1} : (Sides){0};
    return launch;
}

int64_t bytes_moved(const Point *point, Direction direction) {
    Inputs inputs = inputs_of(point, KERNEL_OWN);
    int64_t bytes = 0;
    for (int i = 0; i < inputs.value_count; i++)
        bytes += inputs.values[i].direction & direction ? input_bytes(&inputs.values[i]) : 0;
    return bytes;
}

int64_t pipeline_bytes(const Point *point) {
    if (!has_own_work(point))
        return point->work.bytes;
    int64_t up = bytes_moved(point, DIRECTION_IN);
    return up > 0 ? up : bytes_moved(point, DIRECTION_OUT);
}

static bool has_no_formula(const Point *point, KernelId kernel, Error *error) {
    Inputs inputs = inputs_of(point, kernel);
    for (const Input *input = inputs.values; input < inputs.values + inputs.value_count; input++)
        if (input->formula.of != OF_NOTHING)
            return FAIL(error, "argument %d follows %s, which needs kind = pipeline",
                        input->argument + 1, formula_text(input->formula).text);
    return true;
}

static bool input_fits(const Chunks *chunks, const Input *input, Error *error) {
    if (input->count > 0)
        return input->count < LARGEST_BUFFER / input->type->size ||
               FAIL(error,
                    "argument %d needs %s or more for all the items, which is over the limit",
                    input->argument + 1, about_size(LARGEST_BUFFER).text);
    if (input->formula.of == OF_NOTHING)
        return true;
    Chunk largest = {chunk_at(chunks, chunks->count - 1).offset, chunk_at(chunks, 0).count};
    int64_t value = formula_in(chunks, input->formula, largest);
    return type_holds(input->type, (long double)value) ||
           FAIL(error, "argument %d: %s cannot hold %s, which reaches %ld", input->argument + 1,
                input->type->name, formula_text(input->formula).text, (long)value);
}

static int copy_count(const Inputs *inputs) {
    int count = 0;
    for (int i = 0; i < inputs->value_count; i++)
        count += __builtin_popcount(inputs->values[i].direction);
    return count;
}

static bool grid_fits(const Chunks *chunks, Error *error) {
    if (chunks->launch.grid < CHUNK_GRID)
        return true;
    int64_t across = chunk_grid_of(chunks->launch.grid).across;
    int64_t most = across ? MIN(LONGEST_SECOND_SIDE, INT32_MAX / across) : INT32_MAX;
    int64_t blocks = blocks_along(chunks, chunk_at(chunks, 0));
    int64_t last = blocks_along(chunks, chunk_at(chunks, chunks->count - 1));
    if (last % cluster_along(&chunks->launch) != 0)
        return FAIL(error, "the last chunk's grid of %ld is no multiple of the cluster",
                    (long)last);
    return blocks <= most || FAIL(error, "a chunk's grid would be %ld long, over the limit of %ld",
                                  (long)blocks, (long)most);
}

bool chunks_are_possible(const Point *point, Error *error) {
    Chunks chunks = chunks_of(point);
    if (chunks.count == 0)
        return has_no_formula(point, KERNEL_OWN, error) &&
               has_no_formula(point, KERNEL_OTHER, error);
    Inputs inputs = inputs_of(point, KERNEL_OWN);
    for (int i = 0; i < inputs.value_count; i++)
        if (!input_fits(&chunks, &inputs.values[i], error))
            return false;
    if (copy_count(&inputs) >= MOST_STEPS)
        return FAIL(error, "a pipeline can make up to %d copies for each chunk", MOST_STEPS - 1);
    int64_t up = bytes_moved(point, DIRECTION_IN);
    int64_t down = bytes_moved(point, DIRECTION_OUT);
    if (up + down == 0)
        return FAIL(error, "a pipeline must move something: mark a buffer in, out or inout, as in "
                           "'in float[count] random, out float[count], int count'");
    if (MAX(up, down) > LARGEST_BUFFER)
        return FAIL(error, "a pipeline can move up to %s each way",
                    about_size(LARGEST_BUFFER).text);
    if (howmany(chunks.items, chunks.unit) < chunks.count)
        return FAIL(error,
                    "there are too few items for so many chunks, as each must start at a multiple "
                    "of %ld to have whole blocks and aligned pointers. A host function has no "
                    "blocks, so give it grid = 1",
                    (long)chunks.unit);
    return grid_fits(&chunks, error);
}
