#!/bin/bash
# Runs every test_* function in the files given, each in an empty folder. A test fails at its first
# failing command. Set ONLY to run the tests whose names hold that text.
set -u
ROOT=$(cd "$(dirname "$0")/.." && pwd)
export ROOT
SKIPPED=77

skip() {
    echo "$1"
    exit $SKIPPED
}

# exits STATUS COMMAND...: runs it, with its output in the files out and err.
exits() {
    local wanted=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [ "$status" -eq "$wanted" ] || fail "status $status, not $wanted: $* $(cat out err)"
}

fail() {
    echo "$1"
    exit 1
}

# has FILE TEXT...: in that order, wherever the lines were wrapped.
has() {
    local file=$1 rest
    rest=$(tr -s '\n ' ' ' <"$file")
    shift
    while [[ $rest == *"$1"* ]]; do
        [ $# -gt 1 ] || return 0
        rest=${rest#*"$1"}
        shift
    done
    fail "$file lacks '$1': $(head -c 4000 "$file")"
}

lacks() {
    [ -e "$1" ] || fail "there is no $1"
    [[ $(tr -s '\n ' ' ' <"$1") != *"$2"* ]] || fail "$1 has '$2': $(head -c 4000 "$1")"
}

# The sentences of a report, a page or JSON, a line each, without the rows of a report's tables.
sentences() {
    sed -E 's/.*[^ ]  +[^ ].*//' "$1" |
        awk -v RS= '{ gsub(/[ \n]+/, " "); gsub(/\. |"|<[^>]*>|streamlab: /, "\n"); print }'
}

# states FILE FIGURES [WORDS]: some sentence, with those words, has these figures one after the other,
# as in "3 8.0 us 20%". It is for the amounts that no CSV or JSON file has.
states() {
    sentences "$1" | grep -F -- "${3:-}" | grep -noE '\b[0-9]+(\.[0-9]+)?(%| ?[mun]?s\b)?' |
        awk -F: -v wanted=" $2 " '{ all[$1] = all[$1] " " $2 } END { for (n in all) if (index(all[n] " ", wanted)) exit; exit 1 }' ||
        fail "$1 does not state '$2'${3:+ with $3}: $(head -c 4000 "$1")"
}

equal() {
    [ "$1" = "$2" ] || fail "'$1' is not '$2'"
}

cells() {
    sed 's/"[^"]*"//g' "$1" | awk -F, -v name="$2" 'NR == 1 { while ($++at != name && at <= NF); next } { print $at }'
}

# column FOLDER NAME: a column of summary.csv that holds no comma, on one line.
column() {
    cells "$1/summary.csv" "$2" | xargs
}

# finding FOLDER NAME: a column of findings.csv that holds no comma, a line for each finding.
finding() {
    cells "$1/findings.csv" "$2"
}

# path FOLDER CAUSE NAME COLUMN: of the longest row of path.csv with that cause and name.
path() {
    paste -d '\t' <(cells "$1/path.csv" cause) <(cells "$1/path.csv" name) <(cells "$1/path.csv" "$4") |
        awk -F'\t' -v cause="$2" -v name="$3" '$1 == cause && $2 == name { print $3; exit }'
}

fixes() {
    finding "$1" fix | xargs
}

# set_column FOLDER NAME POINT VALUE, for such a column.
set_column() {
    awk -F, -v OFS=, -v name="$2" -v point="$3" -v value="$4" \
        'NR == 1 { while ($++at != name && at <= NF); } $1 == point { $at = value } 1' "$1/summary.csv" >edited
    mv edited "$1/summary.csv"
}

# holds CONDITION, in awk's arithmetic.
holds() {
    awk "BEGIN { exit !($1) }" || fail "untrue: $1"
}

# near VALUE WANTED MARGIN, in awk's arithmetic too.
near() {
    holds "(($1) - ($2)) ^ 2 < ($3) ^ 2"
}

# a_pass FOLDER TIME: a time of the whole window, for each of its passes.
a_pass() {
    echo "($2) / $(column "$1" pass_count)"
}

# explanation FOLDER FILTER: what jq picks from explanation.json, on one line.
explanation() {
    jq -r "$2" "$1/explanation.json" | paste -sd' '
}

# printed FILTER: the same from the JSON in out.
printed() {
    jq -r "$1" out | paste -sd' '
}

# change NAME FILTER: the same from one of the changes that compare printed.
change() {
    printed ".changes[] | select(.name == \"$1\") | $2"
}

# plotted SCRIPT NAME: a variable of a graph's gnuplot script.
plotted() {
    sed -n "s/^$2 = //p" "$1" | xargs
}

need_gpu() {
    "$ROOT/build/streamlab" --has-gpu || skip "it needs an NVIDIA GPU"
}

need_torch() {
    need_gpu
    python3 -c 'import importlib.util as u; exit(not u.find_spec("torch"))' || skip "it needs PyTorch"
}

# measure ARGUMENT...: a run on the real GPU, into r.
measure() {
    local status=0
    "$ROOT/build/streamlab" run "$@" --out r --no-graphs >out 2>err || status=$?
    [ $status -ne 3 ] || skip "$(cat err)"
    [ $status -eq 0 ] || fail "$(cat out err)"
}

need_132_sms() {
    grep -q '"sms": 132' r/meta.json || skip "it needs a GPU with 132 SMs"
}

# Each point of r against tests/fixtures/controls-h100.csv, to within a share or some microseconds.
matches_the_readings() {
    local name wall latency reading
    while read -r name wall latency; do
        IFS=, read -r -a reading < <(grep "^$name," "$ROOT/tests/fixtures/controls-h100.csv")
        holds "($wall / ${reading[1]} - 1) ^ 2 <= $1 ^ 2 || ($wall - ${reading[1]}) ^ 2 <= $2 ^ 2"
        [ -z "${reading[2]:-}" ] ||
            holds "($latency / ${reading[2]} - 1) ^ 2 <= $1 ^ 2 || ($latency - ${reading[2]}) ^ 2 <= $2 ^ 2"
    done < <(for heading in experiment wall_us latency_us; do column r $heading; done |
        awk '{ for (i = 1; i <= NF; i++) row[i] = row[i] " " $i } END { for (i = 1; i <= 8; i++) print row[i] }')
    equal "$(column r point)" "1 2 3 4 5 6 7 8"
}

run_test() (
    set -e
    # shellcheck source=/dev/null
    . "$1"
    cd "$3"
    "$2"
)

passed=0 failed=0 skipped=0
for file; do
    while read -r test; do
        folder=$(mktemp -d)
        output=$(run_test "$file" "$test" "$folder" 2>&1 </dev/null)
        case $? in
        0) passed=$((passed + 1)) ;;
        "$SKIPPED") skipped=$((skipped + 1)) && echo "SKIPPED $test: $output" ;;
        *) failed=$((failed + 1)) && echo "FAILED $test: $output" ;;
        esac
        rm -rf "$folder"
    done < <(grep -o '^test_[a-z0-9_]*' "$file" | grep -F -- "${ONLY:-}")
done
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ]
