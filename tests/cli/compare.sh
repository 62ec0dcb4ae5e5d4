# shellcheck shell=bash
# streamlab compare. The two fixtures are runs of one sweep, one after the other, on an H100.
LAB=$ROOT/build/streamlab-fake
FIRST=$ROOT/tests/fixtures/fanout
AGAIN=$ROOT/tests/fixtures/fanout-again

# slow_down FOLDER POINT: by 20%.
slow_down() {
    local name
    for name in wall_us wall_lo_us wall_hi_us; do
        set_column "$1" $name "$2" "$(column "$1" $name | awk -v at="$2" '{ print 1.2 * $at }')"
    done
}

test_two_runs_on_one_machine_do_not_trip_it() {
    exits 0 "$LAB" compare "$FIRST" "$AGAIN" --threshold 5% --out c --format json
    equal "$(printed '.passed, (.changes | length)')" "true 112"
    has c/graphs/compare.svg "run B"
    exits 0 "$LAB" compare "$AGAIN" "$FIRST" --threshold 5% --no-graphs
    [ ! -e results ]
}

test_a_planted_slowdown_trips_it_only_past_the_threshold() {
    for point in 32 112; do # bound by launches, and by its kernels
        cp -r "$FIRST" slow
        slow_down slow $point
        exits 1 "$LAB" compare "$FIRST" slow --threshold 5% --no-graphs --format json
        equal "$(printed '.changes[] | select(.verdict == "REGRESSED") | .change_percent | round')" 20
        states out "1 5% 112"
        exits 0 "$LAB" compare "$FIRST" slow --threshold 25% --no-graphs
        exits 0 "$LAB" compare "$FIRST" slow --no-graphs
        exits 0 "$LAB" compare slow "$FIRST" --threshold 5% --no-graphs
        rm -r slow
    done
}

test_what_differed_is_listed() {
    exits 0 "$LAB" predict streams=1..4 --out a --no-graphs
    exits 0 "$LAB" predict streams=2..8 length=1.2ms --profile h200 --out b --no-graphs
    exits 1 "$LAB" compare a b a --threshold 10%
    has out "'NVIDIA H200'" "'NVIDIA H100" "'h200'" "'h100'"
    states out "1200us 1ms" length
    states out "3 4" B
    has results/*-compare/graphs/compare.svg "predicted for NVIDIA H200, length=1200us, in b"
    [ ! -e results/latest ]
    exits 1 "$LAB" compare a b a --threshold 10% --no-graphs --format json
    equal "$(printed '.changes[] | select(.verdict == "REGRESSED") | .run, .name')" "B streams=2 B streams=3 B streams=4"
    near "$(change streams=2 'select(.run == "B") | .after_us - .before_us')" 200 5
}

test_a_point_that_now_fails_is_a_regression() {
    exits 0 "$LAB" run streams=1..3 --out a --no-graphs
    exits 1 env FAKE_GPU=wrong:3 "$LAB" run streams=1..3 --out b --no-graphs
    exits 1 "$LAB" compare a b --threshold 5% --no-graphs
    equal "$(awk '/REGRESSED/ { print $3, $NF }' out)" "(failed) streams=3"
}

test_a_point_that_is_now_skipped_is_a_regression() {
    sed 's/^shared_per_block.*/shared_per_block = 49152/' "$ROOT/configs/devices/h100.ini" >small.ini
    exits 0 "$LAB" predict streams=4 shared=200KiB --out a --no-graphs
    exits 1 "$LAB" predict streams=4 shared=200KiB --profile small.ini --out b --no-graphs
    exits 1 "$LAB" compare a b --threshold 5% --no-graphs
    equal "$(awk '/REGRESSED/ { print $3 }' out)" "(skipped)"
    states out "0 0" slower
    states out 1 "no result"
    exits 2 "$LAB" compare b a --threshold 5% --no-graphs
}

test_a_failing_gnuplot_is_not_taken_for_a_regression() {
    ln -s /bin/false gnuplot
    PATH=$PWD:$PATH exits 0 "$LAB" compare "$FIRST" "$AGAIN" --threshold 5%
    has err gnuplot failed
    PATH=$PWD:$PATH exits 1 "$LAB" compare "$FIRST" "$AGAIN"
}

test_a_guard_that_compares_nothing_does_not_pass() {
    exits 2 "$LAB" compare "$FIRST" "$ROOT/tests/fixtures/loop" --threshold 5% --format json
    has err "no point in common"
    equal "$(printed '.passed, (.changes | length)')" "false 0"
    lacks out regression
    exits 2 "$LAB" compare "$FIRST"
    exits 2 "$LAB" compare "$FIRST" "$AGAIN" --threshold 5
    has err "use %"
}

test_jobs_started_at_once_never_collide() {
    for job in $(seq 12); do
        "$LAB" predict streams="$job" --no-graphs >/dev/null 2>>errors &
    done
    wait
    equal "$(cat errors)" ""
    equal "$(for run in results/2*; do column "$run" streams; done | sort -n | xargs)" "$(seq 12 | xargs)"
    [ -s results/latest/report.html ]
}

test_a_run_that_died_part_way_does_not_pass() {
    cp -r "$FIRST" cut
    sed -i 3q cut/summary.csv
    exits 1 "$LAB" compare "$FIRST" cut --threshold 5% --no-graphs --format json
    states err "2 112" cut
    equal "$(printed '.passed, .changes[].verdict')" "false same same"
    lacks out regression
    exits 0 "$LAB" compare cut "$FIRST" --threshold 5% --no-graphs --format json
    states err "2 112" cut
    equal "$(printed '.passed, .changes[].verdict')" "true same same"
    states out "5% 2" regression
}

test_a_comparison_of_recordings_gives_its_figures_to_scripts() {
    local pair=("$ROOT"/tests/fixtures/profiles/training{-fixed,}.json.gz)
    exits 1 "$LAB" compare "${pair[@]}" --threshold 5% --format json
    equal "$(jq -r '.passed, (.changes[0] | .name, .verdict)' out | xargs)" "false mean pass REGRESSED"
    near "$(jq '.changes[0].before_us' out)" 3490 10
    near "$(jq '.changes[0].change_percent' out)" "100 * 8090 / 3490" 1
    near "$(jq '.changes[] | select(.name == "pageable upload" and .verdict == "new") | .after_us' out)" 7310 10
    local count
    count=$(jq '.changes | length' out)
    exits 0 "$LAB" compare "${pair[@]}" --format csv
    equal "$(wc -l <out)" $((count + 1))
    exits 0 "$LAB" compare "${pair[@]}" --format brief
    equal "$(jq '.passed, ([.changes[] | select(.verdict == "same")] | length)' out | xargs)" "null 0"
    count=$(jq '.changes | length' out)
    exits 0 "$LAB" compare "${pair[@]}" --format markdown
    equal "$(grep -c '^| [^|]* | [^|]* | [+-][0-9]' out)" "$count"
}

test_a_comparison_of_experiments_gives_every_point_to_scripts() {
    exits 0 "$LAB" predict length=1ms streams=1..40 --out a --no-graphs --no-rerun
    exits 0 "$LAB" predict length=2ms streams=1..40 --out b --no-graphs --no-rerun
    exits 1 "$LAB" compare a b --threshold 5% --format json
    equal "$(jq '[.changes[] | select(.verdict == "REGRESSED")] | length' out)" 40
    near "$(jq '.changes[] | select(.name == "streams=1") | .after_us - .before_us' out)" 1000 10
    [ -s "$(grep -o 'results/.*' err)/compare.svg" ]
}

test_an_interrupt_ends_a_comparison_at_once_and_leaves_nothing() {
    local profile=$ROOT/tests/fixtures/profiles/training.json.gz status=0
    mkdir temporary
    mkfifo slow
    TMPDIR=$PWD/temporary env --default-signal "$LAB" compare "$profile" slow >out 2>err &
    exec 3>slow # returns once the first profile is explained, and the second is being read
    equal "$(ls temporary)" ""
    kill -INT $!
    wait $! || status=$?
    equal "$status $(cat out err)" "130 "
}

test_the_first_releases_folder_has_no_totals_to_set_beside_another() {
    first=$ROOT/tests/fixtures/format-1-trace
    exits 0 "$LAB" explain "$first" --out again --no-graphs
    exits 0 "$LAB" compare "$first" again --format json
    equal "$(printed '.changes[] | .name, .verdict')" "window same"
    exits 0 "$LAB" compare "$first" again
    lacks out "0 launches"
}
