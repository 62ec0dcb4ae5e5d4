#!/bin/bash
# Explains every committed recording, holds each explanation.json to its schema, and shows how the
# reports differ from those in tests/golden. Each must fit one screen. With --accept, it stores the new ones there. The same goes
# for the manual's page of recipes.
#
#   golden.sh STREAMLAB [--accept]
set -euo pipefail
lab=$(realpath "$1")
tests=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder"/{results,reports,screens,raw}

# shellcheck disable=SC2317 # xargs runs it
explain() {
    local name=${1#"$folder/raw/"}
    name=${name//\//-}
    name=${name%%.*}
    local results=$folder/results/$name screen=$folder/screens/$name
    "$lab" explain "$1" --out "$results" --no-graphs >"$screen" 2>&1
    {
        sed '/^Results:/,$d' "$screen"
        echo "--full adds:"
        "$lab" report "$results" --full --no-graphs 2>&1 | sed '/^   The recipe /,/^$/{/^    /d}' | grep -vxFf "$screen"
    } >"$folder/reports/$name.txt"
    # The graphs' line is missing here.
    if [ "$(wc -l <"$screen")" -ge 50 ] || [ "$(grep -oi predicted "$screen" | wc -l)" -gt 1 ]; then
        echo "$name is longer than one screen, or says 'predicted' twice" >&2
        return 1
    fi
}
export -f explain
export lab folder

cd "$tests/fixtures"
for file in traces/*.records; do
    install -D "$file" "$folder/raw/${file%.records}/1.records"
done
find . "$folder/raw" \( -name recording.bin -o -name 1.records \) -printf '%h\n' -o \( -path './profiles/*' -o -path './faults/*.gz' \) -not -path '*/ranks-*' -not -name '*.md' -not -name '*.csv' -print |
    sed 's|^\./||' | cat - <(printf '%s\n' ranks faults/ranks-unnamed format-1-trace) |
    xargs -d '\n' -n 1 -P "$(nproc)" bash -euo pipefail -c "explain \"\$0\""

sed 's/"type": "object",/& "additionalProperties": false,/' ../../docs/explanation.schema.json >"$folder/strict.json"
cd "$folder/results"
instances=()
for file in */explanation.json; do
    instances+=(--instance "$file")
done
status=0
PYTHONWARNINGS=ignore jsonschema --error-format $'{file_name}: {error.json_path}: {error.message}\n' "${instances[@]}" ../strict.json || status=1

if [ "${2:-}" = --accept ]; then
    rm -rf "$tests/golden"
    cp -r "$folder/reports" "$tests/golden"
    "$tests/recipes.py" manual >"$tests/../docs/recipes.md"
elif ! { diff -ru "$tests/golden" "$folder/reports" && "$tests/recipes.py" manual | diff -u "$tests/../docs/recipes.md" -; }; then
    echo "If these changes are meant, store them with: make golden ACCEPT=1" >&2
    status=1
fi
[ $status -ne 0 ] || echo "$((${#instances[@]} / 2)) recordings give their stored reports, and valid JSON"
exit $status
