// For the tests that explain recordings.
#pragma once

#include "explain/explanation.h"
#include "support/testing.h"

// It frees the recording. The answer has no timeline, and lasts until the next call.
static inline const Explanation *explained(Recording *recording, Profile profile,
                                           TraceCosts costs) {
    static Explanation explanation;
    explain(recording, &profile, &costs, (WindowChoice){0}, &explanation);
    timeline_free(&explanation.timeline);
    recording_free(recording);
    return &explanation;
}

static inline double figure(const Explanation *explanation, int which) {
    return explanation->gpus->of[which];
}

// NULL if it is not among the findings.
static inline const Finding *finding_of(const Explanation *explanation, FixId fix) {
    for (int i = 0; i < explanation->finding_count; i++)
        if (explanation->findings[i].fix == fix)
            return &explanation->findings[i];
    return NULL;
}

static inline double saving_of(const Explanation *explanation, FixId fix) {
    const Finding *finding = finding_of(explanation, fix);
    return finding ? finding->saves : 0;
}
