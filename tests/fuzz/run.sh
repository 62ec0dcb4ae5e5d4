#!/bin/sh
# run.sh FOLDER SECONDS runs each fuzzer in FOLDER, from seeds made of the configs and fixtures.
# What it learns stays there, and so does any input that breaks something.
set -eu
root=$(pwd)
cd "$1"
mkdir -p config.corpus steps.corpus results.corpus recording.corpus profile.corpus
cp "$root"/configs/*.ini "$root"/configs/devices/h100.ini config.corpus
grep -h '^steps\|^arguments' "$root"/configs/*.ini "$root"/tests/fixtures/cases.ini | cut -d= -f2- | split -l 1 - steps.corpus/seed
[ -d explained ] || "$root"/build/streamlab explain "$root"/tests/fixtures/profiles/small.json --what-if 'kernel:*=2' --no-graphs --out explained >/dev/null
for meta in "$root"/tests/fixtures/*/meta.json explained/meta.json; do
    run=${meta%/*}
    for file in meta.json summary.csv cures.csv timelines/1.csv findings.csv concurrency.csv activity.csv \
        totals.csv pass.csv marks.csv phases.csv path.csv what_if.csv assumptions.csv; do
        case $file in
        meta.json) cat "$run/$file" ;;
        *) [ ! -f "$run/$file" ] || head -n 9 "$run/$file" ;;
        esac
        printf '\f'
    done >"results.corpus/${run##*/}"
done
for recording in "$root"/tests/fixtures/recordings/*/recording.bin; do
    run=${recording%/*}
    [ "$(wc -c <"$recording")" -gt 10000 ] || cp "$recording" "recording.corpus/${run##*/}"
done
for profile in training.json risk_report.sqlite tile_archiver.sqlite slab_diffusion.sqlite; do
    gzip -dc "$root/tests/fixtures/profiles/$profile.gz" >"profile.corpus/$profile"
done
cp "$root"/tests/fixtures/profiles/small.json profile.corpus
for fuzzer in ${FUZZ_ONLY:-config steps results recording profile}; do
    "./$fuzzer" -max_total_time="$2" -timeout=10 "$fuzzer.corpus" 2>"$fuzzer.log" || { tail -n 40 "$fuzzer.log" && exit 1; }
    echo "$fuzzer: $(tail -n 1 "$fuzzer.log")"
done
