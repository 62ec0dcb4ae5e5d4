# shellcheck shell=bash
# The laws that every result obeys, and the shipped configs held to them.
LAB=$ROOT/build/streamlab-fake

# This fake GPU plays plans as the model does, so a run must find just what a prediction does,
# although it shares its references between points and a prediction works each out anew.
test_every_shipped_config_obeys_the_laws_and_finds_its_own_references() {
    local config name figure
    for config in "$ROOT"/configs/*.ini; do
        name=$(basename "$config" .ini)
        "$LAB" check "$config" >out 2>err || { has err "cannot load NVRTC" && continue; }
        exits 0 env FAKE_GPU=h100 "$LAB" run "$config" --host-code min_rounds=1 max_time=0 --out "$name" --no-graphs
        equal "$(column "$name" broken_law)" ""
        lacks out nan
        "$LAB" predict "$config" --out "$name-predicted" --no-graphs --no-rerun >out 2>err || {
            has err "not cover" && continue
        }
        for figure in wall_us serial_us whole_kernel_us copies_us bound_us limit; do
            # The model skips a cold start.
            equal "$(paste <(cells "$name/summary.csv" $figure) <(cells "$name-predicted/summary.csv" $figure) |
                awk -F'\t' '$2 != "" && $1 != $2')" ""
        done
    done
    equal "$(cells pipeline/summary.csv whole_kernel_us | awk '$1 > 4000 && $1 < 4040' | wc -l)" 40
}

test_a_point_that_breaks_a_law_fails_and_keeps_its_figures() {
    exits 1 env FAKE_GPU=hasty:2 "$LAB" run streams=1..3 length=1ms --out r --no-graphs
    equal "$(column r status), $(column r broken_law)" "ok failed ok, order"
    equal "$(column r wall_us)" "1014.000 512.000 1030.000"
    states <(cells r/summary.csv evidence | sed -n 1p) "2% 1.00 ms"
    has <(cells r/summary.csv evidence | sed -n 2p) "no longer" "1.00 ms"
    has out "512 us" "(breaks a law)" streams=2 "kernel ended after"
    has r/report.html "no conclusion"
    [ -s r/timelines/2.csv ]
    exits 0 "$LAB" report r --no-graphs --format brief
    equal "$(printed '.[0].conclusions | length')" 2 # the law, and that nothing follows
}

test_a_run_of_other_work_is_caught_and_gets_no_cure() {
    exits 1 env FAKE_GPU=deaf:3 "$LAB" run streams=3,8 length=10us --out r --no-graphs
    equal "$(column r status), $(column r broken_law)" "failed ok, plan"
    equal "$(wc -l <r/cures.csv)" 1
    exits 0 "$LAB" report r --point 2 --no-graphs
    equal "$(cells r/summary.csv limit | tail -1)" launch
    states out "$((114 - 10)) us" launch
}

test_a_stored_pipeline_with_a_wrong_bound_says_so() {
    cp -r "$ROOT/tests/fixtures/pipeline" r
    set_column r bound_us 9 15000
    exits 0 "$LAB" report r --no-graphs --format brief
    states out "9.42 ms 15.0 ms" bound
    equal "$(printed '.[0].points | map(.status // "" | contains("law")) | indices(true)[] + 1')" 9
    equal "$(printed '.[0].conclusions | length')" 3 # the table's footnote, the law, and that nothing follows
}
