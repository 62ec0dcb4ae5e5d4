#include "base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *name;
    int64_t worth;
    bool written; // the others are only read
} Unit;

typedef struct {
    const char *noun;
    const char *hint;
    const char *smallest;
    Unit units[9]; // largest first
} Scale;

static const Scale scales[] = {
    [QUANTITY_COUNT] = {"a whole number", "a count has no unit", "1", {{"", 1, true}}},
    [QUANTITY_TIME] = {"a time",
                       "use ns, us, ms or s",
                       "1ns",
                       {{"min", 60 * SECOND, false},
                        {"s", SECOND, true},
                        {"ms", MILLISECOND, true},
                        {"us", MICROSECOND, true},
                        {"\u00b5s", MICROSECOND, false}, // the micro sign
                        {"\u03bcs", MICROSECOND, false}, // the Greek letter
                        {"ns", 1, true}}},
    [QUANTITY_SIZE] = {"a size",
                       "use B, KiB, MiB or GiB",
                       "1B",
                       {{"GiB", GIB, true},
                        {"GB", 1000000000, false},
                        {"MiB", MIB, true},
                        {"MB", 1000000, false},
                        {"KiB", KIB, true},
                        {"kB", 1000, false},
                        {"B", 1, true}}},
    [QUANTITY_PERCENT] = {"a percentage", "use %", "0.000001%", {{"%", PERCENT, true}}},
};

// Where the decimal number at the start ends. strtod alone would also take hex, inf and nan.
static const char *read_number(const char *text, double *number) {
    char *end = NULL;
    *number = strtod(text, &end);
    bool decimal = (size_t)(end - text) <= strspn(text, "0123456789.eE+-");
    return decimal ? end : text;
}

static const Unit *find_unit(const Scale *scale, const char *name) {
    for (const Unit *unit = scale->units; unit->name; unit++)
        if (strcasecmp(unit->name, name) == 0)
            return unit;
    return NULL;
}

bool quantity_parse(Quantity quantity, const char *text, int64_t *value, Error *error) {
    const Scale *scale = &scales[quantity];
    double number = 0;
    const char *name = read_number(text, &number);
    if (name == text)
        return FAIL(error, "'%.60s' is not %s", text, scale->noun);
    if (number < 0)
        return FAIL(error, "'%.60s' is negative", text);
    while (isspace((unsigned char)*name))
        name++;
    const Unit *unit = find_unit(scale, name);
    if (!unit && *name)
        return FAIL(error, "'%.60s' is not %s: %s, and put commas between values", text,
                    scale->noun, scale->hint);
    if (!unit && number != 0)
        return FAIL(error, "'%.60s' has no unit: %s", text, scale->hint);
    double exact = unit ? number * (double)unit->worth : 0;
    if (exact > 1e18)
        return FAIL(error, "'%.60s' is too large", text);
    if (quantity == QUANTITY_COUNT && exact != floor(exact))
        return FAIL(error, "'%.60s' is not %s", text, scale->noun);
    if (exact > 0 && exact < 0.999)
        return FAIL(error, "'%.60s' is less than %s", text, scale->smallest);
    *value = llround(exact);
    return true;
}

Label quantity_text(Quantity quantity, int64_t value) {
    if (value == 0)
        return label("0");
    if (quantity == QUANTITY_PERCENT)
        return label("%.9g%%", (double)value / PERCENT);
    const Unit *unit = scales[quantity].units;
    while (!unit->written || value % unit->worth != 0)
        unit++;
    return label("%lld%s", (long long)(value / unit->worth), unit->name);
}

static Label three_digits(double value, const char *unit) {
    int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return label("%.*f %s", decimals, value, unit);
}

Label about_time(double us) {
    if (us >= 999500)
        return three_digits(us / 1e6, "s");
    if (us >= 999.5)
        return three_digits(us / 1e3, "ms");
    return us < 9.995 ? label("%.1f us", us) : three_digits(us, "us");
}

Label about_size(int64_t bytes) {
    const Unit *unit = scales[QUANTITY_SIZE].units;
    while (!unit->written || (bytes < unit->worth && unit->worth > 1))
        unit++;
    return label("%.4g %s", (double)bytes / (double)unit->worth, unit->name);
}

Label about_range(double low, double high) {
    Label from = about_time(low);
    Label to = about_time(high);
    char *unit = strchr(from.text, ' ');
    if (unit && strcmp(unit, to.text + strcspn(to.text, " ")) == 0)
        *unit = '\0';
    return label("%.20s to %.20s", from.text, to.text);
}
