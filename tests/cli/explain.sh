# shellcheck shell=bash
# streamlab explain and compare, on other tools' profiles.
LAB=$ROOT/build/streamlab-fake
PROFILES=$ROOT/tests/fixtures/profiles

test_a_profile_gives_the_report_the_page_and_the_marks() {
    exits 0 "$LAB" explain "$PROFILES/training-stacks.json.gz" --out r
    equal "$(head -n 1 out)" "training-stacks: 6 passes of 10.8 ms. The GPU computes for 3% of that."
    has out "1. Pin the host memory: predicted to save 7.0"
    has out "training.py:34 is the start of load_batch"
    has out "Assumed: that the profiler adds"
    has r/report.html "Predicted with fix 1"
    has r/report.html 'class="wait guilty"'
    has r/graphs/timeline.svg cudaMemcpyAsync
    has r/graphs/timeline.json '"name":"ProfilerStep#2"'
    has r/graphs/timeline.json '"name":"Pin the host memory"'
    mv out first
    exits 0 "$LAB" report r
    cmp first out
    exits 0 "$LAB" explain r --out again --no-graphs
    for file in summary.csv findings.csv totals.csv pass.csv; do
        cmp r/$file again/$file
    done
}

test_a_profile_is_the_same_packed_or_not_and_under_any_name() {
    mkdir temporary
    export TMPDIR=$PWD/temporary
    gzip -dc "$PROFILES/tile_blur.sqlite.gz" >"a?b#c%.json"
    exits 0 "$LAB" explain "$PROFILES/tile_blur.sqlite.gz" --out packed --no-graphs
    exits 0 "$LAB" explain "a?b#c%.json" --out plain --no-graphs
    cmp packed/findings.csv plain/findings.csv
    equal "$(fixes plain)" reuse
    rmdir temporary
    truncate -s 150000 "a?b#c%.json"
    exits 2 "$LAB" explain "a?b#c%.json"
    has err "cut off or damaged"
}

test_an_nsys_report_is_given_its_export_command() {
    echo anything >"my run's.nsys-rep"
    exits 2 "$LAB" explain "my run's.nsys-rep"
    has err "nsys export --type sqlite --output 'my run'\\''s.sqlite' 'my run'\\''s.nsys-rep'"
    [ ! -e results ]
}

test_a_window_that_is_not_there_is_refused_with_what_is() {
    exits 2 "$LAB" explain "$PROFILES/small.json" --range step
    has err "among the recording's ranges are 'ProfilerStep'"
    exits 2 "$LAB" explain "$PROFILES/small.json" --from 1s
    has err "between 0.001008s and 0.008365s"
    exits 2 "$LAB" explain "$PROFILES/small.json" --whole --to 1ms
    exits 2 "$LAB" explain "$PROFILES/small.json" --from 2ms --to 1ms
    [ ! -e results ]
    exits 0 "$LAB" explain "$PROFILES/small.json" --from 2.1ms --to 6.3ms --out r --no-graphs
    equal "$(column r wall_us) $(column r kernels) $(column r window)" "4200.000 4.000 times"
}

# shellcheck disable=SC2016 # the command must stay text
test_a_strangers_names_stay_text() {
    sed 's/scale(float\*)/<img src=x>`touch ran`\\u001b[2J/; s/train.py/=cmd<b>.py/; s/Made-up/\\"><i>/' "$PROFILES/small.json" >bad.json
    exits 0 "$LAB" explain bad.json --out r
    lacks r/report.html "<img src=x"
    lacks r/report.html "<b>.py"
    lacks out $'\e'
    lacks r/findings.csv ",=cmd"
    equal "$(find . -name ran)" ""
}

test_compare_says_what_changed_for_a_pass() {
    mkdir temporary
    export TMPDIR=$PWD/temporary
    exits 0 "$LAB" explain "$PROFILES/training-fixed.json.gz" --out fixed --no-graphs
    exits 0 "$LAB" compare "$PROFILES/training.json.gz" fixed --threshold 5%
    has out "The median pass takes 11.3 ms in A and 3.39 ms in B: 70.1% shorter."
    has out "gone pageable upload"
    has out "less cudaMemcpyAsync"
    exits 1 "$LAB" compare fixed "$PROFILES/training.json.gz" --threshold 5%
    has out REGRESSED
    exits 0 "$LAB" compare "$PROFILES/training.json.gz" "$PROFILES/training-stacks.json.gz" --threshold 1%
    has out "within the noise"
    rmdir temporary
}
