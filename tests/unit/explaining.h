// For the tests that explain recordings.
#pragma once

#include "explain/explanation.h"
#include "support/testing.h"

// It frees the recording. The answer lasts until the next call.
static inline const Explanation *explained_with(Recording *recording, Profile profile,
                                                TraceCosts costs, ExplainOptions options) {
    static Explanation *explanation;
    explanation_free(explanation);
    explanation = explain(recording, &profile, &costs, options);
    recording_free(recording);
    return explanation;
}

static inline const Explanation *explained(Recording *recording, Profile profile,
                                           TraceCosts costs) {
    return explained_with(recording, profile, costs, (ExplainOptions){0});
}

// NULL if it is not among the findings.
static inline const Finding *finding_of(const Explanation *explanation, const char *fix) {
    for (int i = 0; i < explanation->finding_count; i++)
        if (strcmp(explanation->findings[i].fix, fix) == 0)
            return &explanation->findings[i];
    return NULL;
}

static inline double saving_of(const Explanation *explanation, const char *fix) {
    const Finding *finding = finding_of(explanation, fix);
    return finding ? finding->saves : 0;
}

static inline const Finding *finding_by_recipe(const Explanation *explanation, const char *recipe) {
    for (int i = 0; i < explanation->finding_count; i++)
        if (strcmp(explanation->findings[i].recipe, recipe) == 0)
            return &explanation->findings[i];
    return NULL;
}

static inline double saving_by_recipe(const Explanation *explanation, const char *recipe) {
    const Finding *finding = finding_by_recipe(explanation, recipe);
    return finding ? finding->saves : 0;
}

// The first of its kind, or NULL.
static inline const Remark *remark_of(const Explanation *explanation, RemarkKind kind) {
    for (int i = 0; i < explanation->remarks.count; i++)
        if (explanation->remarks.at[i].kind == kind)
            return &explanation->remarks.at[i];
    return NULL;
}
