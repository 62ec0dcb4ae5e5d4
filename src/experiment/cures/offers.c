#include "experiment/cures/offers.h"

#include "experiment/config/build.h"
#include "experiment/config/kinds.h"

void offer(Offers *offers, Point cured, const char *advice) {
    KeySet changed = point_differences(offers->point, &cured);
    // Only its author knows what shapes the user's kernel can take.
    KeySet fixed = idle_keys(&cured) | (has_own_work(&cured) ? SHAPE_KEYS : 0);
    Error why_not;
    if (points_do_the_same(offers->point, &cured) || (changed & fixed) ||
        !plan_is_possible(&cured, &why_not) || offers->cures.count == MOST_CURES)
        return;
    Cure *cure = &offers->cures.at[offers->cures.count++];
    cure->point = cured;
    SET_TEXT(cure->remedy.change, "%s", point_describe(&cured, changed).text);
    SET_TEXT(cure->remedy.advice, "%s", advice);
}

void offer_key(Offers *offers, KeyId key, int64_t value, const char *advice) {
    offer(offers, with_key(offers->point, key, value), advice);
}

void otherwise(Offers *offers, const char *advice) {
    if (offers->cures.count > 0)
        return;
    SET_TEXT(offers->cures.at[0].remedy.advice, "%s", advice);
    offers->cures.count = 1;
}

bool has_kernel_chain(const Point *point) {
    Steps steps = point_steps(point);
    for (int i = 0; i < steps.count; i++)
        for (int ahead = 1; steps.at[i].action == DO_KERNEL && ahead <= steps.count; ahead++) {
            const Step *next = &steps.at[(i + ahead) % steps.count];
            if (i + ahead >= steps.count && point->repeat == 1)
                break;
            if (next->target != steps.at[i].target && next->target >= 0 && steps.at[i].target >= 0)
                continue;
            if (next->action == DO_KERNEL)
                return true;
            break;
        }
    return false;
}
