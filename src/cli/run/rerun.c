// Reruns each finding's worst point with its cures.
#include "base/alloc.h"
#include "cli/run/run.h"
#include "experiment/config/kinds.h"
#include "results/store.h"
#include "results/sweep.h"

typedef struct {
    const Row *before;
    Point point;
    Proof proof;
} Attempt;

typedef struct {
    const Run *run;
    Attempt *at;
    int count;
    int *in_batch; // the attempts that are being run
} Attempts;

static bool add_attempts(Attempts *attempts, const Row *row, Error *error) {
    const Run *run = attempts->run;
    Timeline timeline;
    if (!timeline_read(&timeline, timeline_path(run->folder, row->number), error))
        return false;
    Cures cures = cures_for(&row->point, &row->verdict, &timeline, &run->executor->device);
    timeline_free(&timeline);
    for (int i = 0; i < cures.count; i++) {
        Attempt attempt = {
            .before = row, .point = cures.at[i].point, .proof = proof_untried(row, &cures.at[i])};
        attempt.proof.rank = i + 1;
        PUSH(attempts->at, attempts->count, attempt);
    }
    return true;
}

static bool deliver(void *context, int index, const Outcome *outcome, Error *error) {
    (void)error;
    Attempts *attempts = context;
    Attempt *attempt = &attempts->at[attempts->in_batch[index]];
    Row after =
        row_from(attempt->before->number, &attempt->point, outcome, attempts->run->executor);
    proof_complete(&attempt->proof, attempt->before, &after);
    return true;
}

// With all the later ones that can share its processes.
static bool try_cure(Attempts *attempts, int first, Error *error) {
    Point *points = NEW(Point, attempts->count);
    Batch batch = {points, .wall_only = true, .one_process = true, .deliver = deliver,
                   .context = attempts};
    for (int i = first; i < attempts->count; i++) {
        const Attempt *attempt = &attempts->at[i];
        if (attempt->proof.effect == EFFECT_NOT_TRIED &&
            points_can_share_a_batch(&attempts->at[first].point, &attempt->point)) {
            attempts->in_batch[batch.count] = i;
            points[batch.count++] = attempt->point;
        }
    }
    progress_show("trying %d cure%s", batch.count, plural(batch.count));
    Executor *executor = attempts->run->executor;
    bool ok = executor->run(executor, &batch, error);
    free(points);
    return ok;
}

bool rerun_cures(Run *run, const Results *results, Error *error) {
    Attempts attempts = {.run = run};
    Sweep sweep = {0};
    bool ok = true;
    while (ok && sweep_next(&sweep, results)) {
        if (!kinds[sweep.kind].tries_cures || sweep.is_in_doubt)
            continue;
        Rows findings = rows_with_findings(sweep.good);
        for (int i = 0; ok && i < findings.count; i++)
            ok = add_attempts(&attempts, findings.at[i], error);
        rows_free(&findings);
    }
    sweep_free(&sweep);
    attempts.in_batch = NEW(int, attempts.count);
    for (int i = 0; ok && i < attempts.count; i++) {
        if (run->rerun && attempts.at[i].proof.effect == EFFECT_NOT_TRIED)
            ok = try_cure(&attempts, i, error);
        ok = ok && store_proof(run->folder, &attempts.at[i].proof, error);
    }
    free(attempts.in_batch);
    free(attempts.at);
    return ok;
}
