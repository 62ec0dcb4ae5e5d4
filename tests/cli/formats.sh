# shellcheck shell=bash
# report.html, the tables for scripts and forums, and the reports of Nsight Systems.
LAB=$ROOT/build/streamlab-fake

test_the_page_has_its_parts_in_order_and_needs_nothing_else() {
    exits 0 "$LAB" run streams=1,16 length=10us --out r
    equal "$(grep -o '<h2[^>]*>[^<]*' r/report.html | sed 's/.*>//' | xargs)" "Conclusions Graphs Tables The machine"
    equal "$(grep -c '<img .* src="data:image/svg+xml,' r/report.html)" "$(find r -name '*.svg' | wc -l)"
    has r/report.html "<dt>peak</dt> <dd>"
    equal "$(grep -Eo '(src|href)="[^d#]|<script|<link|url\(http' r/report.html)" ""
}

test_a_run_with_no_graphs_still_has_its_page() {
    exits 0 env PATH=/nowhere "$LAB" run streams=2 --out r
    has r/report.html gnuplot "</html>"
    lacks r/report.html "<img"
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
    equal "$(printed '.[] | .point, .experiment, .kind')" '1 =<b>"x"|_y_ fanout'
    equal "$(jq -c '.[] | [.length_us + 0, .chunks, has("chunks")]' out)" "[1000,null,true]"
    exits 0 "$LAB" report '<i>' --format markdown --no-graphs
    has out '### =\<b>"x"\|\_y\_:' "| length | streams | wall |"
}

test_json_is_one_list_over_every_experiment() {
    exits 0 "$LAB" report "$ROOT/tests/fixtures/pitfalls" --format JSON --no-graphs
    equal "$(sed 's/^{.*}/x/' out | xargs)" "[ x, x, x, x, x, x, x, x, x, x, x, x ]"
    exits 2 "$LAB" report r --format xml
    has err "'xml'" text csv json markdown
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

PROFILES=$ROOT/tests/fixtures/profiles

# stand_in_nsys [COMMAND]: an nsys whose reports are a heading and then the database. It notes each
# call, and runs COMMAND first.
stand_in_nsys() {
    mkdir -p bin temporary
    cat >bin/nsys <<END
#!/bin/bash
[ "\${*:1:6} \$#" = "export --type sqlite --quiet true --output 8" ] || exit 64
echo \$\$ >>"$PWD/calls"
${1:-}
tail -n +2 "\$8" >"\$7"
END
    chmod +x bin/nsys
    export PATH=$PWD/bin:$PATH TMPDIR=$PWD/temporary
}

as_report() {
    echo "NVIDIA Tegra Profiler Report 1."
    gzip -dcf "$1"
}

# Ranks in job/ and their exports in exports/. They are one job, as their kernels are collectives.
make_ranks() {
    mkdir job exports
    gzip -dc "$PROFILES/tile_blur.sqlite.gz" >rank.sqlite
    python3 -c 'import sqlite3
with sqlite3.connect("rank.sqlite") as rank:
    rank.execute("UPDATE StringIds SET value = ? WHERE id IN (SELECT demangledName FROM CUPTI_ACTIVITY_KIND_KERNEL)",
                 ["ncclDevKernel_AllReduce_Sum_f32_RING_LL"])'
    for rank in 0 1 2; do
        cp rank.sqlite exports/rank$rank.sqlite
        as_report rank.sqlite >job/rank$rank.nsys-rep
    done
}

same_figures() {
    for file in findings.csv totals.csv path.csv; do
        cmp "$1/$file" "$2/$file"
    done
    equal "$(column "$1" wall_us)" "$(column "$2" wall_us)"
}

# shellcheck disable=SC2016 # the command must stay text
test_an_nsys_report_gives_what_its_export_gives() {
    stand_in_nsys
    exits 0 "$LAB" explain "$PROFILES/tile_blur.sqlite.gz" --out wanted --no-graphs
    equal "$(fixes wanted)" reuse
    mkdir mine
    local name='-o $(touch ran) %p;'\'
    for ending in nsys-rep qdrep; do
        as_report "$PROFILES/tile_blur.sqlite.gz" >"mine/$name.$ending"
        exits 0 "$LAB" explain "mine/$name.$ending" --out $ending --no-graphs
        equal "$(wc -l <err)" 1
        has err exporting "mine/$name.$ending"
        equal "$(jq -r '.command[0]' $ending/meta.json)" "$name"
        same_figures wanted $ending
    done
    equal "$(find mine temporary -mindepth 1 | wc -l) $(wc -l <calls)" "2 2"
    [ ! -e ran ]
}

test_an_nsys_report_may_be_packed_or_piped() {
    stand_in_nsys
    exits 0 "$LAB" explain "$PROFILES/tile_blur.sqlite.gz" --out wanted --no-graphs
    as_report "$PROFILES/tile_blur.sqlite.gz" >blur.nsys-rep
    gzip -k blur.nsys-rep
    exits 0 "$LAB" explain blur.nsys-rep.gz --out packed --no-graphs
    equal "$(jq -r '.command[0]' packed/meta.json)" blur
    same_figures wanted packed
    exits 0 "$LAB" explain - --out piped --no-graphs < <(cat blur.nsys-rep)
    has err "standard input"
    same_figures wanted piped
    tar -cf blur.tar blur.nsys-rep
    exits 2 "$LAB" explain blur.tar
    has err .nsys-rep unpack
    truncate -s -100 blur.nsys-rep.gz
    exits 2 "$LAB" explain blur.nsys-rep.gz
    has err gzip "cut off"
    rmdir temporary
}

test_nsys_reports_are_compared_as_their_exports_are() {
    stand_in_nsys
    mkdir reports exports
    for name in tile_blur tone_mapper; do
        as_report "$PROFILES/$name.sqlite.gz" >reports/$name
        gzip -dc "$PROFILES/$name.sqlite.gz" >exports/$name
    done
    (cd exports && exits 0 "$LAB" compare tile_blur tile_blur tone_mapper)
    (cd reports && exits 0 "$LAB" compare tile_blur tile_blur tone_mapper)
    cmp exports/out reports/out
    equal "$(wc -l <calls)" 3
    rmdir temporary
}

test_each_rank_in_a_folder_of_nsys_reports_counts_once() {
    # shellcheck disable=SC2016 # for the stand-in, which must get Ctrl-C whichever thread starts it
    stand_in_nsys 'grep -q "SigBlk:.0*$" /proc/self/status || exit 65'
    make_ranks
    exits 0 "$LAB" explain exports --out wanted --no-graphs
    equal "$(column wanted point)" "1 2 3"
    exits 0 "$LAB" explain job/* --out named --no-graphs
    same_figures wanted named
    cp job/rank2.nsys-rep job/rank2.qdrep
    exits 0 "$LAB" explain job --out job/results --no-graphs
    same_figures wanted job/results
    equal "$(wc -l <calls)" 6
    exits 0 "$LAB" explain job --out again --no-graphs
    same_figures wanted again
    has err "left out" job/rank0.nsys-rep job/results
    mv exports job
    exits 0 "$LAB" explain job --out apart --no-graphs
    same_figures wanted apart
    has err "left out" job/rank0.nsys-rep job/exports/rank0.sqlite
    equal "$(wc -l <calls)" 6
    rmdir temporary
}

test_a_failing_nsys_is_quoted() {
    as_report /dev/null >run.nsys-rep
    stand_in_nsys 'printf "Exportation error:\n\033[2Jtoo new\n" >&2; exit 7'
    exits 2 "$LAB" explain run.nsys-rep
    has err run.nsys-rep "status 7" "Exportation error: ?[2Jtoo new"
    has err "nsys export --type sqlite --output run.sqlite run.nsys-rep"
    stand_in_nsys 'exit 0'
    exits 2 "$LAB" explain run.nsys-rep
    has err "no database"
    stand_in_nsys 'kill -KILL $$'
    exits 2 "$LAB" explain run.nsys-rep
    has err "signal 9"
    rmdir temporary
    exits 2 "$LAB" explain run.nsys-rep
    has err TMPDIR
    [ ! -e results ]
}

test_with_no_nsys_the_command_is_given() {
    as_report /dev/null >run.nsys-rep
    exits 2 env PATH=/nowhere "$LAB" explain .
    has err PATH "nsys export --type sqlite --output ./run.sqlite ./run.nsys-rep"
    equal "$(wc -l <err)" 1
    exits 2 env PATH=/nowhere "$LAB" explain - <run.nsys-rep
    has err unpacked report.nsys-rep
}

test_an_interrupt_ends_nsys_and_leaves_nothing() {
    make_ranks
    for signal in INT TERM HUP; do
        # Only one of them interrupts, since a second interrupt does not wait.
        stand_in_nsys "mkdir $signal && kill -$signal \$PPID; exec sleep 60"
        SECONDS=0
        exits $((128 + $(kill -l $signal))) env --default-signal "$LAB" explain job
        holds "$SECONDS < 30"
        rmdir temporary
    done
    while read -r pid; do
        [ ! -e "/proc/$pid" ]
    done <calls
    [ ! -e results ]
}
