#include "results/proof.h"

#include <math.h>

static const char *const effect_names[] = {"helps",   "no-help", "not-tried",
                                           "no-cure", "failed",  NULL};

const Field proof_fields[] = {
    {"point", FIELD_INT, MEMBER(Proof, number)},
    {"change", FIELD_TEXT, MEMBER(Proof, remedy.change)},
    {"source", FIELD_WORD, MEMBER(Proof, source), .words = source_names},
    {"effect", FIELD_WORD, MEMBER(Proof, effect), .words = effect_names, .filled = true},
    {"before_us", FIELD_REAL, MEMBER(Proof, before)},
    {"after_us", FIELD_REAL, MEMBER(Proof, after.median)},
    {"after_lo_us", FIELD_REAL, MEMBER(Proof, after.low)},
    {"after_hi_us", FIELD_REAL, MEMBER(Proof, after.high)},
    {"after_limit", FIELD_WORD, MEMBER(Proof, limit), .words = limit_names},
    {"build_us", FIELD_REAL, MEMBER(Proof, build)},
    {"device", FIELD_TEXT, MEMBER(Proof, device), .optional = true},
    {"advice", FIELD_TEXT, MEMBER(Proof, remedy.advice)},
    {"note", FIELD_TEXT, MEMBER(Proof, note.text)},
    {"before_latency_us", FIELD_REAL, MEMBER(Proof, latency_before), .optional = true},
    {"after_latency_us", FIELD_REAL, MEMBER(Proof, latency_after), .optional = true},
    {"rank", FIELD_INT, MEMBER(Proof, rank), .optional = true},
    {0},
};

Proof proof_untried(const Row *before, const Cure *cure) {
    Proof proof = {
        .number = before->number,
        .remedy = cure->remedy,
        .source = before->source,
        .effect = cure->remedy.change[0] ? EFFECT_NOT_TRIED : EFFECT_NO_CURE,
        .before = before->figures.wall.median,
        .after = {NAN, NAN, NAN},
        .latency_before = before->figures.latency,
        .latency_after = NAN,
        .limit = (Limit)NONE,
        .build = NAN,
    };
    SET_TEXT(proof.device, "%s", before->device);
    return proof;
}

// A latency of a few tens of microseconds moves by more than REAL_GAIN with the host's mood.
static bool latency_improves(const Proof *proof) {
    return proof->latency_before >= REAL_GAIN * proof->latency_after + 10;
}

void proof_complete(Proof *proof, const Row *before, const Row *after) {
    proof->after = after->figures.wall;
    proof->limit = after->verdict.limit;
    // A graph that both runs build is no new cost.
    proof->build = isnan(before->figures.build) ? after->figures.build : NAN;
    proof->note = after->note;
    bool intervals_meet = proof->after.high >= before->figures.wall.low;
    bool helps = proof->before >= REAL_GAIN * proof->after.median && !intervals_meet;
    proof->latency_after = after->figures.latency;
    helps |= latency_improves(proof);
    proof->effect = !row_has_figures(after) ? EFFECT_FAILED : helps ? EFFECT_HELPS : EFFECT_NO_HELP;
}
