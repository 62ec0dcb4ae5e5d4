// --prove: runs a traced program again, in turns with and without each fix that is only a variable.
#include "cli/commands.h"

#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "explain/fixes/fix.h"

enum { ROUNDS = 3, MOST_VARIABLES = 6 };

// The program as it is, with one variable, or with them all.
typedef struct {
    char *settings[MOST_VARIABLES + 1];
    const Fix *fix; // NULL unless it has just one
    double times[ROUNDS];
} Variant;

static bool is_proved_by(const Finding *finding, const Fix *fix) {
    return fix->variable && strcmp(finding->fix, fix->name) == 0;
}

static bool was_found(const Explanation *explanation, const Fix *fix) {
    for (int i = 0; i < explanation->finding_count; i++)
        if (is_proved_by(&explanation->findings[i], fix))
            return true;
    return false;
}

// The one with all the variables borrows the others' settings, and comes last.
static int list_variants(const Explanation *explanation, Variant *variants) {
    int count = 0;
    Variant all = variants[count++] = (Variant){0};
    for (const Fix *const *fix = fixes; *fix && count <= MOST_VARIABLES; fix++) {
        if (!was_found(explanation, *fix))
            continue;
        all.settings[count - 1] = new_text("%s=%s", (*fix)->variable, (*fix)->value);
        variants[count] = (Variant){{all.settings[count - 1]}, .fix = *fix};
        count++;
    }
    if (count > 2)
        variants[count++] = all;
    return count;
}

static void set_savings(Variant *variants, int count, Explanation *explanation) {
    double before = median(variants->times, ROUNDS);
    for (Variant *variant = variants + 1; variant < variants + count; variant++) {
        double saved = before - median(variant->times, ROUNDS);
        if (!variant->fix)
            explanation->gpus->variables_proved = saved;
        for (int i = 0; i < explanation->finding_count; i++)
            if (variant->fix && is_proved_by(&explanation->findings[i], variant->fix))
                explanation->findings[i].proved = saved;
    }
}

bool prove_variables(Launched *launched, char *const *command, Explanation *explanation,
                     Error *error) {
    Variant variants[MOST_VARIABLES + 2];
    int count = list_variants(explanation, variants);
    if (count == 1)
        return FAIL(error, "no finding's fix is only a variable, so the program was not run again");
    tell("running the program %d more times, to prove the fixes that are variables",
         ROUNDS * count);
    bool ok = true;
    for (int run = 0; ok && run < ROUNDS * count; run++) {
        Variant *variant = &variants[run % count];
        ok = launcher_time(launched, command, explanation->stopwatch, variant->settings,
                           &variant->times[run / count], error);
    }
    if (ok)
        set_savings(variants, count, explanation);
    for (int i = 0; i < count; i++)
        if (variants[i].fix)
            free(variants[i].settings[0]);
    return ok;
}
