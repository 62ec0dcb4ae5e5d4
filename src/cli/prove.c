#include "cli/prove.h"

#include "base/alloc.h"
#include "base/stats.h"

enum { ROUNDS = 3, MOST_VARIANTS = FIX_COUNT + 2 };

// The program as it is, with one variable, or with them all.
typedef struct {
    char *settings[FIX_COUNT + 1];
    int fix; // NONE unless it has just one
    double times[ROUNDS];
} Variant;

static bool was_found(const Explanation *explanation, FixId fix) {
    for (int i = 0; i < explanation->finding_count; i++)
        if (explanation->findings[i].fix == fix)
            return true;
    return false;
}

// The one with all the variables borrows the others' settings, and comes last.
static int list_variants(const Explanation *explanation, Variant *variants) {
    int count = 0;
    Variant all = variants[count++] = (Variant){.fix = NONE};
    for (FixId id = 0; id < FIX_COUNT; id++) {
        const Fix *fix = &fixes[id];
        if (!fix->variable || !was_found(explanation, id))
            continue;
        all.settings[count - 1] = new_text("%s=%s", fix->variable, fix->value);
        variants[count] = (Variant){{all.settings[count - 1]}, .fix = (int)id};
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
        if (variant->fix == NONE)
            explanation->gpus->variables_proved = saved;
        for (int i = 0; i < explanation->finding_count; i++)
            if ((int)explanation->findings[i].fix == variant->fix)
                explanation->findings[i].proved = saved;
    }
}

bool prove_variables(Launched *launched, char *const *command, Explanation *explanation,
                     Error *error) {
    Variant variants[MOST_VARIANTS];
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
        if (variants[i].fix != NONE)
            free(variants[i].settings[0]);
    return ok;
}
