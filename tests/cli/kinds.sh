# shellcheck shell=bash
# The other four questions, from runs recorded on an H100.
LAB=$ROOT/build/streamlab-fake

# recorded NAME GRAPH: reports a fixture, which must draw that graph with no complaint.
recorded() {
    cp -r "$ROOT/tests/fixtures/$1" r
    exits 0 "$LAB" report r
    has "r/graphs/$2.svg" "measured on NVIDIA H100"
    equal "$(cat err)" ""
}

test_each_kind_draws_its_graph_and_concludes() {
    for pair in latency:latency blocking:blocking cpu-overlap:overlap pipeline:pipeline loop:loop \
        own-kernel:speedup side-by-side:timeline; do
        rm -rf r
        recorded "${pair%:*}" "${pair#*:}"
        awk '/^Results:/ { exit } blanks >= 2; /^$/ { blanks++ }' out >conclusions
        [ -s conclusions ]
    done
}

test_a_loop_whose_batching_loses_is_told_so() {
    recorded loop loop
    # The batched check at 5 passes, made slower than the plain one.
    set_column r wall_us 7 99
    exits 0 "$LAB" report r --no-graphs
    states out "5 10 $((10 - 5))" lose
    set_column r passes 7 1
    set_column r passes 1 1
    exits 0 "$LAB" report r --no-graphs
    has out lose "1 pass,"
}

test_kinds_with_plans_are_predicted_and_the_others_refused_by_name() {
    exits 0 "$LAB" predict "$ROOT/configs/pipeline.ini" --out p
    has out "is predicted" +/- "Yes,"
    holds "$(cells p/summary.csv speedup | sort -g | tail -1) > 2"
    exits 0 "$LAB" predict "$ROOT/configs/cpu-overlap.ini" --out c
    has c/graphs/overlap.svg "predicted for"
    for kind in latency blocking loop own-kernel; do
        exits 2 "$LAB" predict "$ROOT/configs/$kind.ini"
        has err model "kind = $kind"
    done
}

test_a_key_that_the_kind_does_not_take_is_refused() {
    exits 2 "$LAB" check "$ROOT/configs/loop.ini" streams=4
    has err "command line: streams" "kind = loop"
    printf '[global]\nstreams = 2\n[a]\n[b]\nkind = loop\n' >mixed.ini
    exits 0 "$LAB" check mixed.ini --only b
    echo 'chunks = 4' >>mixed.ini
    exits 2 "$LAB" check mixed.ini
    has err "mixed.ini:6: chunks" "kind = loop"
    exits 2 "$LAB" check kind=trace
}

test_an_idle_key_makes_no_extra_points() {
    exits 0 "$LAB" check kind=loop control=sync,batched every=2,4,8
    states out "$((1 + 3)) 2 3"
}

test_each_setting_of_another_key_gets_its_own_conclusion() {
    exits 0 "$LAB" predict kind=cpu-overlap steps='kernel d2h cpu' host_memory=pinned,pageable --no-graphs
    near "$(cells results/latest/summary.csv wall_us | head -1)" 1000 50
    near "$(cells results/latest/summary.csv wall_us | tail -1)" "1000 + 1000" 50
    has out host_memory=pinned Yes: host_memory=pageable "not overlap" No:
    exits 2 "$LAB" predict kind=pipeline bytes=16B
    has err chunk "16 bytes"
    exits 0 "$LAB" predict kind=pipeline streams=1,2 --out r
    has r/graphs/pipeline.svg ">chunks=32<"
    exits 0 "$LAB" report r --point 1 --no-graphs --format brief
    equal "$(printed '.[0] | .points, .conclusions | length')" "1 1" # only that it is predicted
}

test_an_output_that_was_not_checked_is_not_called_the_same() {
    recorded own-kernel speedup
    sed -i 's/,same\(,\|$\)/,\1/' r/summary.csv
    exits 0 "$LAB" report r --no-graphs
    has out "not checked"
}
