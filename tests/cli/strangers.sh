# shellcheck shell=bash
# Results folders that other people made, edited or saved again.
LAB=$ROOT/build/streamlab-fake
FIXTURES=$ROOT/tests/fixtures

test_quotes_in_a_sections_name_are_drawn() {
    printf "['tis]\n['x']\n[a''b]\n" >quotes.ini
    exits 0 "$LAB" predict quotes.ini streams=2 --out r
    has r/graphs/1--tis-time.svg "'tis"
    has r/graphs/2--x--time.svg "'x'"
    has r/graphs/3-a--b-time.svg "a''b"
}

test_nothing_is_written_or_read_back_through_a_link() {
    exits 0 "$LAB" run streams=2 --out r
    echo secret >outside
    for file in r/report.html r/graphs/*; do ln -sf "$PWD/outside" "$file"; done
    exits 0 env PATH=/nowhere "$LAB" report r
    lacks r/report.html secret
    ln -sf "$PWD/outside" r/graphs/time.svg
    exits 0 "$LAB" report r
    equal "$(cat outside) $(find r -type l | wc -l)" "secret 0"
    rm -r r/graphs
    mkdir elsewhere
    ln -s ../elsewhere r/graphs
    exits 1 "$LAB" report r
    has err r/graphs link
    exits 1 "$LAB" report r --point 1
    rmdir elsewhere
}

test_a_program_in_the_folder_is_not_taken_for_gnuplot() {
    exits 0 "$LAB" run streams=2 --out r
    printf '#!/bin/sh\ntouch "%s/ran"\n' "$PWD" >r/graphs/gnuplot
    chmod +x r/graphs/gnuplot
    PATH=.:$PATH exits 0 "$LAB" report r
    [ ! -e ran ]
}

test_a_pipe_in_the_folder_is_refused() {
    cp -r "$FIXTURES/pitfalls" r
    rm r/cures.csv
    mkfifo r/cures.csv
    exits 2 timeout 20 "$LAB" report r
    has err r/cures.csv "regular file"
}

test_escapes_in_a_folders_name_or_an_error_do_not_reach_the_terminal() {
    cp -r "$FIXTURES/pitfalls" $'r\033[2J'
    exits 0 "$LAB" report $'r\033[2J' --no-graphs
    has out "r?[2J"
    exits 2 "$LAB" check $'streams=\033[2J'
    has err "'?[2J'"
}

# reads_the_same COMMAND...: after the command has filtered summary.csv.
reads_the_same() {
    "$@" <"$FIXTURES/loop/summary.csv" >r/summary.csv
    exits 0 "$LAB" report r --no-graphs --format csv
    cmp out clean
}

test_a_summary_reads_the_same_after_an_editor_or_a_spreadsheet() {
    cp -r "$FIXTURES/loop" r
    "$LAB" report r --no-graphs --format csv >clean 2>err
    reads_the_same head -c -1
    reads_the_same tr , ';'
    reads_the_same tr , '\t'
    reads_the_same tr '\n' '\r'
    reads_the_same sed -E 's/,/;/g; s/([0-9])\.([0-9])/\1,\2/g; s/$/\r/; 1i sep=;'
    reads_the_same sed 's/,/, /g'
    reads_the_same sed '3i ,,,,'
    sed -i '1i My results, Monday' r/summary.csv
    exits 2 "$LAB" report r --no-graphs
    has err r/summary.csv "first line"
}

test_a_page_never_shows_graphs_of_other_figures() {
    exits 0 "$LAB" run streams=2 --out r
    echo "an old page" >r/report.html
    exits 0 env PATH=/nowhere "$LAB" report r
    equal "$(grep -c '<img' r/report.html)" 4
    set_column r experiment 1 renamed
    exits 0 env PATH=/nowhere "$LAB" report r
    equal "$(grep -c '<img' r/report.html)" 0
    has r/report.html renamed
    equal "$(find r -name '*.svg' -o -name '*.png')" ""
}

test_of_many_sections_a_stated_number_is_drawn() {
    printf '[s%d]\n' {1..40} >many.ini
    # shellcheck disable=SC2016 # for the script
    printf '#!/bin/sh\nname=${2#../}\necho drawn >"${name%%gp}svg"\n: >"${name%%gp}png"\n' >gnuplot
    chmod +x gnuplot
    exits 0 env PATH="$PWD" "$LAB" predict many.ini streams=2 --out r
    states err "25 40" "streamlab report r --only"
    equal "$(grep -c '<img' r/report.html)" 100
    exits 0 env PATH="$PWD" "$LAB" report r --only s40
    lacks out s39
    states r/report.html "$((25 + 1)) 40" graphs
    exits 2 "$LAB" report r --only s41
    exits 0 env PATH="$PWD" "$LAB" compare r r --out c
    equal "$(find c -name '*.svg' | wc -l)" 25
}

test_a_long_ladder_says_how_much_it_shows() {
    cp -r "$FIXTURES/blocking" r
    local rows
    rows=$(tail -n +2 r/summary.csv | wc -l)
    for copy in 1 2; do
        awk -F, -v OFS=, -v more=$((copy * rows)) 'NR > 1 { $1 += more; print }' "$FIXTURES/blocking/summary.csv"
    done >>r/summary.csv
    exits 0 "$LAB" report r
    states r/graphs/blocking.svg "80 $((3 * rows))" bars
}
