#!/bin/sh
# Fails if a folder of src/ includes one that comes after it here. docs/architecture.md says what
# each is for.
set -eu
LAYERS="base plan timeline config export figures cupti own executor trace model import measure cuda
analysis fixes explain results run report kinds compare cli"
cd "${1:-src}"
grep -H '^#include "[a-z]*/' ./*/*.[ch] | awk -F'[/"]' -v layers="$LAYERS" '
    BEGIN { count = split(layers, names, /[ \n]/); for (i = 1; i <= count; i++) rank[names[i]] = i }
    !rank[$2] || !rank[$4] { problem = "one of these folders has no place in scripts/layers.sh" }
    rank[$2] && rank[$4] > rank[$2] { problem = $2 " may not include " $4 ", which is above it" }
    problem { print substr($0, 3) ": " problem; problem = ""; failed = 1 }
    END { exit failed }'
