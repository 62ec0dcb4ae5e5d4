# shellcheck shell=bash
# report.html, and the tables for scripts and forums.
LAB=$ROOT/build/streamlab-fake

test_the_page_has_its_parts_in_order_and_needs_nothing_else() {
    exits 0 "$LAB" run streams=1,16 length=10us --out r
    equal "$(grep -o '<h2[^>]*>[^<]*' r/report.html | sed 's/.*>//' | xargs)" "Conclusions Graphs Tables The machine"
    equal "$(grep -c '<img .* src="data:image/svg+xml,' r/report.html)" "$(find r -name '*.svg' | wc -l)"
    has r/report.html "<dt>peak</dt> <dd>the most kernels running at one instant</dd>"
    equal "$(grep -Eo '(src|href)="[^d#]|<script|<link|url\(http' r/report.html)" ""
}

test_a_run_with_no_graphs_still_has_its_page() {
    exits 0 env PATH=/nowhere "$LAB" run streams=2 --out r
    has r/report.html "None were drawn"
}

test_a_name_stays_text_in_every_format() {
    printf '[=<b>"x"|_y_]\nstreams = 2\n' >odd.ini
    exits 0 "$LAB" run odd.ini --out '<i>' --format csv
    cmp out '<i>/summary.csv'
    has out "1,\"'=<b>\"\"x\"\"|_y_\","
    has '<i>/report.html' "=&#60;b&#62;&#34;x&#34;|_y_"
    lacks '<i>/report.html' "<b>"
    lacks '<i>/report.html' "<i>"
    exits 0 "$LAB" report '<i>' --format json --no-graphs
    has out '[ {"point": 1, "experiment": "=<b>\"x\"|_y_", "kind": "fanout",'
    has out '"length_us": 1000.0,'
    has out '"chunks": null,'
    exits 0 "$LAB" report '<i>' --format markdown --no-graphs
    has out '### =\<b>"x"\|\_y\_: measured on Test GPU | length | streams | wall |'
}

test_json_is_one_list_over_every_experiment() {
    exits 0 "$LAB" report "$ROOT/tests/fixtures/pitfalls" --format JSON --no-graphs
    equal "$(sed 's/^{.*}/x/' out | xargs)" "[ x, x, x, x, x, x, x, x, x, x, x, x ]"
    exits 2 "$LAB" report r --format xml
    has err "one of text, csv, json, markdown"
}

test_every_stored_folder_opens_whole() {
    for meta in "$ROOT"/tests/fixtures/*/meta.json; do
        exits 0 "$LAB" report "${meta%/*}" --no-graphs --format csv
        equal "$(wc -l <out)" "$(wc -l <"${meta%/*}/summary.csv")"
    done
    for name in format-1 format-1-trace; do
        cp -r "$ROOT/tests/fixtures/$name" .
        exits 0 "$LAB" report $name --format csv
        # A later version may add columns, and must keep these.
        for heading in $(head -n 1 $name/summary.csv | tr , ' '); do
            # But a recording has none that is always empty, and no verdict of its own.
            [[ $name == *trace && (-z $(column $name "$heading") || $heading =~ ^(second_limit|lost_us|ideal_us|evidence|rounds|samples)$) ]] && continue
            [[ ,$(head -n 1 out), == *,$heading,* ]] || fail "$heading is gone"
        done
        has $name/report.html "<img"
    done
}

test_a_page_with_graphs_outlives_a_failing_gnuplot() {
    exits 0 "$LAB" run streams=2 --out r
    ln -s /bin/false gnuplot
    exits 1 env PATH="$PWD" "$LAB" report r
    has r/report.html "<img"
}
