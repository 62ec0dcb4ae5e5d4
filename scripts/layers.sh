#!/bin/sh
# Fails if a folder of src/ includes one that comes after it here, or if experiment includes explain.
# docs/internals.md says what each is for.
set -eu
LAYERS="base plan model
recording/python recording/evidence recording recording/cupti recording/sampling recording/tracer recording/import recording/trace
explain/loops explain/lengths explain/account explain/ranks explain/fixes explain/picture explain
experiment/readings experiment/config experiment/figures experiment/own experiment/export
experiment/executor experiment/predict experiment/measure experiment/cuda experiment/verdict
experiment/cures results report/document report report/kinds report/recording compare cli/run cli"
cd "${1:-src}"
grep -r '^#include "[a-z]*/' -- */ | awk -F'"' -v layers="$LAYERS" '
    function folder(path) { sub(/\/[^\/]*$/, "", path); return path }
    BEGIN { count = split(layers, names, /[ \n]/); for (i = 1; i <= count; i++) rank[names[i]] = i }
    { from = folder($1); to = folder($2) }
    rank[to] > rank[from] || (from ~ /^experiment/ && to ~ /^explain/) { problem = from " may not include " to }
    !rank[from] || !rank[to] { problem = "one of these folders has no place in scripts/layers.sh" }
    problem { print $0 ": " problem; problem = ""; failed = 1 }
    END { exit failed }'
