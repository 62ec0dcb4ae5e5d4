#!/bin/sh
# circles.sh OBJECT ... fails if some of these files need each other, and names them.
set -eu
nm -A "$@" | awk '
    { file = $1; sub(/:.*/, "", file) }
    $(NF - 1) ~ /^[TDRB]$/ { home[$NF] = file }
    $(NF - 1) == "U" { needs[file, $NF] = 1 }
    END { for (need in needs) if (split(need, pair, SUBSEP) && pair[2] in home) print pair[1], home[pair[2]] }' |
    tsort >/dev/null
