#include "run/prove.h"

#include "config/kinds.h"
#include "results/store.h"
#include "results/sweep.h"
#include "run/progress.h"

typedef struct {
    const Run *run;
    const Row *before;
    const Cure *cure;
    Proof proof;
} Attempt;

static bool deliver(void *context, int index, const Outcome *outcome, Error *error) {
    (void)index;
    (void)error;
    Attempt *attempt = context;
    Row after =
        row_from(attempt->before->number, &attempt->cure->point, outcome, attempt->run->executor);
    proof_complete(&attempt->proof, attempt->before, &after);
    return true;
}

static bool try_cure(const Run *run, const Row *row, const Cure *cure, int rank, Error *error) {
    Attempt attempt = {run, row, cure, proof_untried(row, cure)};
    attempt.proof.rank = rank;
    Batch batch = {&cure->point, 1, .wall_only = true, .deliver = deliver, .context = &attempt};
    if (run->rerun && attempt.proof.effect == EFFECT_NOT_TRIED) {
        progress_show("trying %.60s", cure->remedy.change);
        if (!run->executor->run(run->executor, &batch, error))
            return false;
    }
    return store_proof(run->folder, &attempt.proof, error);
}

static bool prove_finding(const Run *run, const Row *row, Error *error) {
    Timeline timeline;
    if (!timeline_read(&timeline, timeline_path(run->folder, row->number), error))
        return false;
    Cures cures = cures_for(&row->point, &row->verdict, &timeline, &run->executor->device);
    timeline_free(&timeline);
    bool ok = true;
    for (int i = 0; ok && i < cures.count; i++)
        ok = try_cure(run, row, &cures.at[i], i + 1, error);
    return ok;
}

bool prove_cures(Run *run, const Results *results, Error *error) {
    Sweep sweep = {0};
    bool ok = true;
    while (ok && sweep_next(&sweep, results)) {
        if (!kinds[sweep.kind].tries_cures || sweep.is_in_doubt)
            continue;
        Rows findings = rows_with_findings(sweep.good);
        for (int i = 0; ok && i < findings.count; i++)
            ok = prove_finding(run, findings.at[i], error);
        rows_free(&findings);
    }
    sweep_free(&sweep);
    return ok;
}
