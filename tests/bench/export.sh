#!/bin/bash
# Times the export of each section of three configs against the harness.
#
#   export.sh build STREAMLAB DIR [SECTION ...]   exports and compiles into DIR; needs nvcc, but no GPU
#   export.sh run STREAMLAB DIR [SECTION ...]     runs those programs and the harness; needs a GPU
#   export.sh all STREAMLAB DIR [SECTION ...]     both
#
# ARCH is nvcc's -arch: native unless it is set, as it must be to build for another machine.
# TURNS is how many times each side runs: 3 unless it is set.
set -euo pipefail
if [ $# -lt 3 ] || [[ $1 != @(build|run|all) ]]; then
    sed -n '4,6s/^# *//p' "$0" >&2
    exit 2
fi
stage=$1 lab=$2 folder=$3 turns=${TURNS:-3}
shift 3
chosen=" $* "
configs=("$(dirname "$0")"/../fixtures/{cases,controls,export}.ini)

sections_of() {
    local name
    sed -n 's/^\[\(.*\)\]$/\1/p' "$1" | while read -r name; do
        [[ $name == global || ($chosen != "  " && $chosen != *" $name "*) ]] || echo "$name"
    done
}

compile() {
    local arch=(-arch="${ARCH:-native}")
    [ "$1" != no-arch ] || arch=()
    "${NVCC:-nvcc}" "${arch[@]}" -Wno-deprecated-gpu-targets -Werror all-warnings \
        -Xcompiler -Wall,-Wextra,-Werror "$folder/$1.cu" -o "$folder/$1"
}

build() {
    local config name
    mkdir -p "$folder"
    for config in "${configs[@]}"; do
        for name in $(sections_of "$config"); do
            echo "  nvcc $folder/$name.cu"
            "$lab" export "$config" --only "$name" >"$folder/$name.cu"
            compile "$name"
        done
    done
}

# Each side prints "FIGURE SIDE VALUE" lines. These figures come before any cell with a comma.
time_harness() {
    local results=$folder/results/$2
    rm -rf "$results"
    { "$lab" run "$1" --only "$2" --no-rerun --no-graphs --format csv --out "$results" 2>"$results.log" ||
        cat "$results.log" >&2; } |
        awk -F, 'NR == 1 { split($0, heads); next }
            { for (i in heads) if (heads[i] ~ /^(wall|latency)_us$/ && $i != "") print heads[i], "harness", $i }'
}

time_export() {
    { timeout 60 "$folder/$1" || true; } | awk '{ print $1, "export", $2 }'
}

# Prints "SECTION FIGURE SIDE MEDIAN" lines. The sides take turns, because the speeds of the host and
# of the link drift. A side that failed in any turn has no figure.
time_section() {
    echo "$2 wall_us"
    for _ in $(seq "$turns"); do
        time_harness "$1" "$2"
        time_export "$2"
    done | sort -k1,2 -k3g | awk -v name="$2" -v turns="$turns" '
        { key = $1 " " $2; at[++count[key]] = $3 }
        count[key] == turns { print name, key, (at[int((turns + 1) / 2)] + at[int(turns / 2) + 1]) / 2 }'
}

# The target is for the wall time. A latency is shown beside it, and not counted.
tabulate() {
    awk 'function show(figure,    ours, theirs, met) {
             ours = value[figure, "export"]; theirs = value[figure, "harness"]
             if (figure != "wall_us" && ours theirs == "") return
             met = ours > 0 && theirs > 0 && ((ours - theirs) ^ 2 <= 100 || (ours / theirs - 1) ^ 2 <= 0.05 ^ 2)
             printf "%-30s %10.1f %10.1f %+9.1f %+7.1f%%  %s\n", (figure == "wall_us" ? name : "  its latency"),
                 theirs, ours, ours - theirs, (theirs > 0 ? 100 * (ours / theirs - 1) : 0),
                 (figure != "wall_us" ? "" : met ? "met" : ours > 0 && theirs > 0 ? "MISSED" : "FAILED")
             if (figure == "wall_us") { count++; met_count += met; failed += !(ours > 0 && theirs > 0) }
             fflush()
         }
         function end_section() { if (name != "") { show("wall_us"); show("latency_us") }; split("", value) }
         BEGIN { printf "Exports against the harness, in us. The target is 5%% or 10 us.\n"
                 printf "%-30s %10s %10s %18s\n", "section", "harness", "export", "difference" }
         NF == 2 { end_section(); name = $1; next }
         { value[$2, $3] = $4 }
         END { end_section(); printf "\n%d of %d targets met\n", met_count, count; exit failed > 0 || count == 0 }'
}

run() {
    local config name
    mkdir -p "$folder/results"
    for config in "${configs[@]}"; do
        for name in $(sections_of "$config"); do
            time_section "$config" "$name"
        done
    done | tabulate
}

if [ "$stage" != build ] && ! "$lab" --has-gpu; then
    echo "timing the exports needs an NVIDIA GPU" >&2
    exit 3
fi
[ "$stage" = run ] || build
[ "$stage" = build ] || run
