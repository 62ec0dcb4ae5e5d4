# shellcheck shell=bash
# Tables and graphs from stored results.
LAB=$ROOT/build/streamlab-fake
FIXTURES=$ROOT/tests/fixtures

drawn() {
    local folder=$1 graph
    shift
    for graph; do
        has "$folder/graphs/$graph.svg" "</svg>"
        [ -s "$folder/graphs/$graph.png" ]
    done
    equal "$(cat err)" ""
}

test_a_recorded_run_is_drawn_with_no_gpu() {
    cp -r "$FIXTURES/fanout" r
    exits 0 "$LAB" report r
    drawn r time speedup split timeline
    has r/graphs/time.svg "measured on NVIDIA H100"
}

test_one_point_256_streams_and_modes_are_drawn() {
    exits 0 "$LAB" run streams=1 length=0 --out one
    drawn one time speedup split timeline
    exits 0 "$LAB" run streams=256 --out many --no-rerun
    drawn many time speedup split timeline
    exits 0 "$LAB" run "$ROOT/configs/launch-modes.ini" --out modes
    drawn modes modes
    has out gate diagnostic
}

test_any_point_gives_its_timeline_and_trace() {
    cp -r "$FIXTURES/pitfalls" r
    exits 0 "$LAB" report r --point 7
    equal "$(awk '/^Limit:/ { print $2 }' out)" "$(cells r/summary.csv limit | sed -n 7p)"
    drawn r point-7
    equal "$(jq '[.traceEvents[] | select(.pid == 2 and .ph == "X" and (.name | endswith("kernel")))] | length' r/graphs/point-7.json)" \
        "$(grep -c ',device,kernel,' r/timelines/7.csv)"
    exits 2 "$LAB" report r --point 99
}

test_without_gnuplot_the_results_are_saved_and_the_way_to_draw_is_told() {
    exits 0 env PATH=/nowhere "$LAB" run streams=2 --out r
    has err "streamlab report r"
    equal "$(column r status)" ok
}

test_a_failing_gnuplot_is_an_error_that_loses_nothing() {
    ln -s /bin/false gnuplot
    exits 1 env PATH="$PWD" "$LAB" run streams=2 --out r
    has err gnuplot "safe in r"
    equal "$(column r status)" ok
}

test_a_name_stays_text_in_graphs() {
    local name="='\`touch run\`\" <a_b> @x"
    printf '[%s]\nstreams = 2\n' "$name" >odd.ini
    exits 0 "$LAB" run odd.ini --out "it's \$here"
    drawn "it's \$here" time timeline
    has "it's \$here/graphs/time.svg" "\`touch run\`\" &lt;a_b> @x"
    equal "$(find . -name run)" ""
}

test_a_cut_off_or_newer_folder_is_refused() {
    cp -r "$FIXTURES/pitfalls" r
    truncate -s -20 r/summary.csv
    exits 2 "$LAB" report r
    has err "cut off"
    sed -i 's/"format": 1/"format": 99/' r/meta.json
    exits 2 "$LAB" report r
    has err "format 99" newer
}

test_a_graph_with_no_guides_gives_gnuplot_every_name() {
    cp -r "$FIXTURES/loop" r
    exits 0 "$LAB" report r
    equal "$(grep -c "^guides\[[12]\] = ''$" r/graphs/loop.gp) $(plotted r/graphs/loop.gp guide_count)" "2 0"
}

test_sorting_an_experiments_tables_changes_nothing() {
    exits 0 "$LAB" predict streams=1,16 length=10us --out r --no-graphs
    exits 0 "$LAB" report r --no-graphs
    mv out first
    holds "$(wc -l <r/cures.csv) > 2"
    for file in r/*.csv r/timelines/*.csv; do
        { head -n 1 "$file" && tail -n +2 "$file" | tac; } >sorted
        mv sorted "$file"
    done
    exits 0 "$LAB" report r --no-graphs
    cmp first out
}
