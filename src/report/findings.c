// Each thing that held an experiment back: its evidence, and its cures as they were tried.
#include <math.h>
#include <string.h>

#include "experiment/export/command.h"
#include "report/prose.h"

enum { MOST_REASONS = 8 };
#define NOTICEABLE 0.03 // a gain that "does not help" would contradict

static void tell_latency_rerun(Document *out, const Proof *proof) {
    double change = 100 * (proof->after.median / proof->before - 1);
    say(out, 2, "%s: latency %s -> %s, and all the work %s -> %s (%s)%s%s.", proof->remedy.change,
        about_time(proof->latency_before).text, about_time(proof->latency_after).text,
        about_time(proof->before).text, about_time(proof->after.median).text,
        fabs(change) < 1 ? "no change"
                         : label("%.0f%% %s", fabs(change), change > 0 ? "longer" : "shorter").text,
        proof->source == SOURCE_PREDICTED ? ", as predicted" : "",
        proof->effect == EFFECT_NO_HELP ? ", which does not help" : "");
    if (proof->effect == EFFECT_HELPS)
        say(out, 4, "%s", proof->remedy.advice);
}

// An earlier release gave no range.
static Label prediction_note(Estimate after) {
    return isnan(after.low) ? label(" (predicted)")
                            : label(" (predicted; %.40s)", about_range(after.low, after.high).text);
}

static void tell_rerun(Document *out, const Proof *proof) {
    char text[sizeof proof->remedy + 256];
    double saved = proof->before - proof->after.median;
    SET_TEXT(text, "%s: %s -> %s%s, ", proof->remedy.change, about_time(proof->before).text,
             about_time(proof->after.median).text,
             proof->source == SOURCE_PREDICTED ? prediction_note(proof->after).text : "");
    if (proof->effect == EFFECT_NO_HELP) {
        say(out, 2, "%swhich %s.", text,
            saved > NOTICEABLE * proof->before ? "is too little to count on" : "does not help");
        return;
    }
    APPEND(text, "%.1fx faster", proof->before / proof->after.median);
    if (!isnan(proof->build))
        APPEND(text, ", after %s to build it (repaid by launch %.0f)",
               about_time(proof->build).text, ceil(proof->build / saved));
    if ((int)proof->limit != NONE && proof->limit != LIMIT_NONE)
        APPEND(text, "; the limit is then %s", limit_names[proof->limit]);
    say(out, 2, "%s.", text);
    say(out, 4, "%s", proof->remedy.advice);
}

static void tell_proof(Document *out, const Proof *proof) {
    if (proof->effect == EFFECT_NO_CURE) {
        say(out, 2, "%s", proof->remedy.advice);
    } else if (proof->effect == EFFECT_NOT_TRIED) {
        say(out, 2, "%s should help (not tried).", proof->remedy.change);
        say(out, 4, "%s", proof->remedy.advice);
    } else if (proof->effect == EFFECT_FAILED) {
        say(out, 2, "%s could not be tried: %s.", proof->remedy.change, proof->note.text);
    } else if (!isnan(proof->latency_after)) {
        tell_latency_rerun(out, proof);
    } else {
        tell_rerun(out, proof);
    }
}

void tell_export(Document *out, const char *lead, const Row *row, const char *change) {
    char *command = export_command(&row->point, change);
    if (command && lead)
        say(out, 0, "%s", lead);
    if (command)
        add_block(out, BLOCK_COMMAND, command);
}

// Neither its gain nor the lack of one can be stated.
static bool is_within_the_models_error(const Proof *proof) {
    return proof->source == SOURCE_PREDICTED && proof->effect == EFFECT_NO_HELP &&
           proof->before >= REAL_GAIN * proof->after.median;
}

// `where` leads from the limit's name to the row's setting.
static void tell_limit(Document *out, const Sweep *sweep, const Row *row, const char *where) {
    say(out, 0, "Limit: %s%s%s", limit_names[row->verdict.limit], where,
        point_describe(&row->point, sweep->swept).text)
        ->style = "limit";
    say(out, 2, "%s", row->verdict.evidence);
    for (int i = 0; i < sweep->results->proof_count; i++) {
        const Proof *proof = &sweep->results->proofs[i];
        if (proof->number != row->number || is_within_the_models_error(proof))
            continue;
        tell_proof(out, proof);
        tell_export(out, NULL, row, proof->remedy.change);
    }
}

void tell_finding(Document *out, const Sweep *sweep, const Row *row) {
    tell_limit(out, sweep, row, sweep->swept ? ", at " : "");
}

static int count_alike(const Sweep *sweep, const Verdict *verdict) {
    int count = 0;
    for (int i = 0; i < sweep->good.count; i++)
        count += sweep->good.at[i]->verdict.limit == verdict->limit &&
                 sweep->good.at[i]->verdict.detail == verdict->detail;
    return count;
}

// A launch that blocks matters even where nothing is lost yet, and the evidence has it.
static void tell_all_clear(Document *out, const Sweep *sweep) {
    const Row *last = sweep_featured(sweep);
    add_gap(out);
    if (sweep->good.count == 1)
        tell_finding(out, sweep, last);
    else
        tell_limit(out, sweep, last, ", at every point; the last is ");
}

void tell_findings(Document *out, const Sweep *sweep) {
    Rows findings = rows_with_findings(sweep->good);
    if (findings.count == 0)
        tell_all_clear(out, sweep);
    for (int i = 0; i < findings.count; i++) {
        const Row *row = findings.at[i];
        int alike = count_alike(sweep, &row->verdict);
        add_gap(out);
        if (alike == 1)
            tell_finding(out, sweep, row);
        else
            tell_limit(out, sweep, row,
                       label(", at %d of %d points; worst at ", alike, sweep->good.count).text);
    }
    rows_free(&findings);
}

static int count_with_note(Rows rows, int from, int to, const char *note) {
    int count = 0;
    for (int i = from; i < to; i++)
        count += strcmp(rows.at[i]->note.text, note) == 0;
    return count;
}

static const char *heading_of(const Row *row) {
    if (row->broken_law != LAW_NONE)
        return "A law is broken";
    return row->status == STATUS_SKIPPED  ? "Skipped"
           : row->status == STATUS_FAILED ? "Failed"
                                          : "Note";
}

void tell_missing(Document *out, const Sweep *sweep) {
    int reasons = 0;
    for (int i = 0; i < sweep->all.count && reasons <= MOST_REASONS; i++) {
        const Row *row = sweep->all.at[i];
        if (!row->note.text[0] || count_with_note(sweep->all, 0, i, row->note.text) > 0)
            continue;
        if (reasons++ == MOST_REASONS) {
            say(out, 0, "Other points have other reasons.")->see_also =
                "The note column of summary.csv has them.";
            break;
        }
        int more = count_with_note(sweep->all, i + 1, sweep->all.count, row->note.text);
        say(out, 0, "%s%s%s%s: %s.", heading_of(row), sweep->swept ? " at " : "",
            point_describe(&row->point, sweep->swept).text,
            more ? label(" and %d more", more).text : "", row->note.text);
    }
}
