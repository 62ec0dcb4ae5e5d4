#!/bin/sh
# Runs every kernel, step and launch mode under compute-sanitizer.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
for tool in memcheck racecheck; do
    compute-sanitizer --tool $tool --target-processes all --error-exitcode 1 \
        build/streamlab run tests/sanitize.ini --out "$folder/$tool" --no-rerun --no-graphs \
        >"$folder/log" 2>&1 || { cat "$folder/log" && exit 1; }
    echo "$tool: $(grep -c ,measured, "$folder/$tool/summary.csv") points," "$(grep SUMMARY "$folder/log")"
done
