#include "report/kinds/shared.h"
#include "report/modes.h"
#include "support/testing.h"

static Row row_with(const char *settings, double wall, double serial) {
    Row row = {.point = point_with("streams=16; %s", settings),
               .broken_law = LAW_NONE,
               .figures = no_figures()};
    row.figures.wall.median = wall;
    row.figures.serial = serial;
    row.verdict.ideal = (double)row.point.work.length / MICROSECOND;
    return row;
}

// With wall = L + 80 and serial = 16 L, the speed-up is 8 at L = 80 and 14.4 at L = 720.
TEST(the_length_needed_is_exact_when_the_overhead_is_fixed) {
    Row rows[] = {row_with("length=10us", 90, 160), row_with("length=100us", 180, 1600),
                  row_with("length=1ms", 1080, 16000)};
    Rows by_length = {(const Row *[]){rows, rows + 1, rows + 2}, 3};
    assert_near(length_to_reach(by_length, 0.5), 80, 1e-6);
    assert_near(length_to_reach(by_length, 0.9), 720, 1e-6);
    assert_near(length_to_reach(by_length, 0.1), 0, 0);
    assert_true(isnan(length_to_reach(by_length, 0.99)));
}

TEST(the_gate_is_never_the_best_mode) {
    Row rows[] = {row_with("launch=streams", 90, 0), row_with("launch=gated", 20, 0),
                  row_with("launch=graph", 35, 0)};
    assert_ptr_equal(best_mode((Rows){(const Row *[]){rows, rows + 1, rows + 2}, 3}), &rows[2]);
}

TEST(a_cure_helps_only_by_more_than_the_drift) {
    Row before = row_with("launch=streams", 100, 0);
    const struct {
        double wall;
        Effect effect;
    } cases[] = {{50, EFFECT_HELPS}, {95, EFFECT_NO_HELP}, {150, EFFECT_NO_HELP}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Row after = row_with("launch=graph", cases[i].wall, 0);
        Proof proof = proof_untried(&before, &(Cure){.remedy.change = "launch=graph"});
        proof_complete(&proof, &before, &after);
        assert_int_equal(proof.effect, cases[i].effect);
    }
}
