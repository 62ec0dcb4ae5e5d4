#include "experiment/config/formula.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"

enum { TIMES_BITS = 24, OVER_BITS = 20, ACROSS_BITS = 16 };
#define LARGEST(bits) ((INT64_C(1) << (bits)) - 1)

static const char *const term_names[] = {"", "count", "offset", "items", NULL};

bool is_formula(const char *text) {
    for (Term term = OF_COUNT; term <= OF_ITEMS; term++)
        if (strcasestr(text, term_names[term]))
            return true;
    return false;
}

// A factor that follows a division multiplies what that was rounded up to.
static bool take_number(const char *word, bool divides, Formula *formula) {
    char *end = NULL;
    int64_t number = strtoll(word, &end, 10);
    int64_t most = divides ? LARGEST(OVER_BITS) / formula->over
                           : LARGEST(TIMES_BITS) / (formula->times * formula->each);
    if (*end || number < 1 || number > most)
        return false;
    if (divides)
        formula->over *= number;
    else if (formula->over > 1 || formula->over_block)
        formula->each *= number;
    else
        formula->times *= number;
    return true;
}

static bool take_factor(const char *word, bool divides, Formula *formula) {
    if (divides && formula->each > 1)
        return false;
    if (isdigit((unsigned char)*word))
        return take_number(word, divides, formula);
    if (divides) {
        bool is_first_block = strcasecmp(word, "block") == 0 && !formula->over_block;
        formula->over_block = true;
        return is_first_block;
    }
    int term = find_word(term_names, word);
    bool is_first_term = term > OF_NOTHING && formula->of == OF_NOTHING && formula->over == 1 &&
                         !formula->over_block;
    formula->of = (Term)term;
    return is_first_term;
}

bool formula_parse(const char *text, Formula *formula, Error *error) {
    *formula = (Formula){.times = 1, .over = 1, .each = 1};
    char *copy = new_text("%s", text);
    bool ok = true;
    for (char *rest = copy; ok && rest;) {
        bool divides = rest > copy && text[rest - copy - 1] == '/';
        ok = take_factor(trim(strsep(&rest, "*/")), divides, formula);
    }
    free(copy);
    return (ok && formula->of != OF_NOTHING) ||
           FAIL(error,
                "'%.60s' is not understood. Take one of count, offset and items, multiply it by up "
                "to %ld, and divide it by block or by up to %ld, as in 3*count or count/block/4. "
                "Division rounds up, so nothing is added and no brackets are needed",
                text, (long)LARGEST(TIMES_BITS), (long)LARGEST(OVER_BITS));
}

Label formula_text(Formula formula) {
    return label("%s%s%s%s%s", formula.times > 1 ? label("%ld*", (long)formula.times).text : "",
                 term_names[formula.of], formula.over_block ? "/block" : "",
                 formula.over > 1 ? label("/%ld", (long)formula.over).text : "",
                 formula.each > 1 ? label("*%ld", (long)formula.each).text : "");
}

int64_t formula_value(Formula formula, int64_t amount, int64_t block) {
    return howmany(amount * formula.times, formula_divisor(formula, block)) * formula.each;
}

bool chunk_grid_parse(const char *text, int64_t *value, Error *error) {
    char *after = NULL;
    int64_t across = strtoll(text, &after, 10);
    after += strspn(after, " \t");
    bool has_two_sides = after > text && tolower((unsigned char)*after) == 'x';
    if (has_two_sides && (across < 1 || across > LARGEST(ACROSS_BITS)))
        return FAIL(error, "the first side of '%.60s' must be from 1 to %ld", text,
                    (long)LARGEST(ACROSS_BITS));
    Formula formula;
    if (!formula_parse(has_two_sides ? after + 1 : text, &formula, error))
        return false;
    if (formula.of != OF_COUNT)
        return FAIL(error, "a grid can follow count, but not %s", term_names[formula.of]);
    if (formula.each > 1)
        return FAIL(error, "a grid is multiplied before it is divided, as in 2*count/block");
    *value = formula.over_block;
    *value = *value << ACROSS_BITS | (has_two_sides ? across : 0);
    *value = *value << OVER_BITS | formula.over;
    *value = *value << TIMES_BITS | formula.times | CHUNK_GRID;
    return true;
}

ChunkGrid chunk_grid_of(int64_t value) {
    ChunkGrid grid = {.formula = {OF_COUNT, .times = value & LARGEST(TIMES_BITS), .each = 1}};
    grid.formula.over = (value >>= TIMES_BITS) & LARGEST(OVER_BITS);
    grid.across = (value >>= OVER_BITS) & LARGEST(ACROSS_BITS);
    grid.formula.over_block = value >> ACROSS_BITS & 1;
    return grid;
}

Label chunk_grid_text(int64_t value) {
    ChunkGrid grid = chunk_grid_of(value);
    return label("%s%s", grid.across ? label("%ld x ", (long)grid.across).text : "",
                 formula_text(grid.formula).text);
}

int64_t formula_block(const Work *launch) {
    bool has_two_sides = launch->grid >= CHUNK_GRID && chunk_grid_of(launch->grid).across > 0;
    return has_two_sides ? extent_of(launch->block, launch->block_sides).y : launch->block;
}
