# shellcheck shell=bash
# Priorities, partitions, dependent launch and signals, with no GPU.
LAB=$ROOT/build/streamlab-fake
FIXTURES=$ROOT/tests/fixtures

test_the_predictions_match_plain_cuda() {
    exits 0 "$LAB" predict "$FIXTURES/controls.ini" --out r --no-graphs
    matches_the_readings 0.1 30
    # A partition starts the urgent kernel at once, and the other's two waves of 2 ms become three.
    local partition
    partition=$(paste <(cells r/cures.csv point) <(cells r/cures.csv after_us) <(cells r/cures.csv after_latency_us) | grep '^3')
    near "$(cut -f2 <<<"$partition")" "3 * 2000" 50
    near "$(cut -f3 <<<"$partition")" 20 10
    states out "4.04 ms 6.02 ms 49%" predicted
    states out "1.80 ms" sms=8@1
}

test_every_control_goes_with_every_launch_mode_and_reads_back() {
    exits 0 "$LAB" predict "$FIXTURES/controls-everywhere.ini" --out r --no-graphs
    equal "$(column r status | tr ' ' '\n' | sort | uniq -c | xargs)" "76 ok 1 skipped"
    exits 0 "$LAB" report r --no-graphs --format csv
    cmp out r/summary.csv
}

test_check_refuses_by_name() {
    exits 2 "$LAB" check streams=2 'steps=kernel wait(ready)'
    has err "wait(ready)" "no signal"
    exits 2 "$LAB" check streams=2 'steps=wait(a)@0 signal(b)@0 wait(b)@1 signal(a)@1'
    has err circle
    exits 2 "$LAB" check streams=2 sms=200@1
    has err sms=200@1 "not fit"
    for bad in priority=high sms=8 sms=0@1 watch=-1 'steps=signal' 'steps=wait(a b)'; do
        exits 2 "$LAB" check streams=2 "$bad"
    done
    exits 0 "$LAB" check streams=2 'priority=HIGH @ 1' 'sms=All, 8 @1' 'steps=kernel Signal ( a ) @0 wait(A)'
}

test_the_shipped_configs_conclude_and_draw() {
    cp -r "$FIXTURES"/{priority,chain,producer-consumer} .
    for name in priority chain producer-consumer; do
        exits 0 "$LAB" report $name
        equal "$(cat err)" ""
    done
    has priority/graphs/latency.svg "priority=high@1"
    has chain/graphs/chain.svg "$(plotted chain/graphs/chain.gp 'guides\[1\]')"
    equal "$(plotted chain/graphs/chain.gp guide_count) $(plotted producer-consumer/graphs/timeline.gp wait_count)" "1 8"
    equal "$(grep -o '"name":"waits"' producer-consumer/graphs/timeline.json | wc -l)" 16
}

test_perfetto_keeps_kernels_that_overlap_in_a_stream() {
    cp -r "$FIXTURES/chain" .
    exits 0 "$LAB" report chain --point 15
    # Each kernel's track, start and length. On a track, none may start before the last has ended.
    grep -o '"name":"shared kernel","pid":2,"tid":[0-9]*,"ts":[0-9.]*,"dur":[0-9.]*' chain/graphs/point-15.json |
        tr -c '0-9.\n' ' ' >slices
    equal "$(wc -l <slices) $(awk '{ print $2 }' slices | sort -u | wc -l)" "64 2"
    awk '$3 < ends[$2] - 1e-6 { exit 1 } { ends[$2] = $3 + $4 }' slices
}
