#include "fixes/doctor.h"

#include "config/build.h"
#include "config/kinds.h"

void offer(Doctor *doctor, Point cured, const char *advice) {
    KeySet changed = point_differences(doctor->sick, &cured);
    // Only its author knows what shapes the user's kernel can take.

    KeySet fixed = idle_keys(&cured) | (kinds[cured.kind].own_kernel ? SHAPE_KEYS : 0);
    Error why_not;
    if (!changed || (changed & fixed) || !plan_is_possible(&cured, &why_not) ||
        doctor->cures.count == MOST_CURES)
        return;
    Cure *cure = &doctor->cures.at[doctor->cures.count++];
    cure->point = cured;
    SET_TEXT(cure->remedy.change, "%s", point_describe(&cured, changed).text);
    SET_TEXT(cure->remedy.advice, "%s", advice);
}

void offer_key(Doctor *doctor, KeyId key, int64_t value, const char *advice) {
    offer(doctor, with_key(doctor->sick, key, value), advice);
}

void otherwise(Doctor *doctor, const char *advice) {
    if (doctor->cures.count > 0)
        return;
    SET_TEXT(doctor->cures.at[0].remedy.advice, "%s", advice);
    doctor->cures.count = 1;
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
