#!/usr/bin/env python3
"""Moves each constant of src/plan/thresholds.h, and explains every committed recording again.

thresholds.py header                 print that header, with each constant scaled by $SCALE_<name>
thresholds.py run STREAMLAB [NAME ...]    for a build with that header

No first finding that saves a tenth may change when a constant moves by a quarter. A constant is
needed by the recordings whose window, passes or findings change when it is a hundred times larger or smaller.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
HEADER = (ROOT / "src/plan/thresholds.h").read_text()
DEFINITION = re.compile(r"^#define (\w+) (.*)$", re.MULTILINE)
FIXTURES = ROOT / "tests/fixtures"
RECORDINGS = sorted([*(path.parent for path in FIXTURES.rglob("recording.bin")), *FIXTURES.glob("profiles/*.gz"),
                     FIXTURES / "ranks"])


class Answer(NamedTuple):
    passes: int
    start_ms: int  # of the window
    recipes: list[str]
    first_saves: float  # of the window


def scaled(found: re.Match[str]) -> str:
    name, value = found.groups()
    product = f"({value}) * scale_{name}"
    rounded = f"(__typeof__({value}))({product} + 0.5 * !(__typeof__({value}))0.5)"
    return (f"static double scale_{name} = 1;\n"
            f"__attribute__((constructor)) static void read_{name}(void) {{\n"
            f'    if (getenv("SCALE_{name}")) scale_{name} = atof(getenv("SCALE_{name}"));\n}}\n'
            f"#define {name} ({rounded})")


def explain(lab: str, recording: Path, environment: dict[str, str]) -> Answer:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([lab, "explain", recording, "--no-graphs", "--format", "json", "--out", folder],
                              env=os.environ | environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return Answer(0, 0, ["failed"], 0)
    explanation = json.loads(done.stdout)
    gpu, findings = explanation["gpus"][0], explanation["findings"]
    share = findings[0]["saves_us"] / gpu["untraced_us"] if findings else 0
    recipes = [finding["recipe"] for finding in findings]
    return Answer(gpu["pass_count"] or 0, round(gpu["start_up_us"] / 1000), recipes, share)


def run(lab: str, names: list[str]) -> int:
    unsteady = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:

        def answers(name: str, factor: float) -> list[Answer]:
            return list(pool.map(lambda path: explain(lab, path, {f"SCALE_{name}": str(factor)}), RECORDINGS))

        usual = answers("NOTHING", 1)
        for name in names:
            changed = {path.name for factor in (0.75, 1.25)
                       for path, old, new in zip(RECORDINGS, usual, answers(name, factor))
                       if old.first_saves >= 0.1 and old.recipes[:1] != new.recipes[:1]}
            needing = [[path.name for path, old, new in zip(RECORDINGS, usual, answers(name, factor))
                        if old[:3] != new[:3]] for factor in (0.01, 100)]
            unsteady += bool(changed)
            sides = ", ".join(f"{len(paths)} {side}" + (f" ({paths[0]})" if paths else "")
                              for side, paths in zip(("smaller", "larger"), needing))
            print(f"{name:26}needed by {sides}{'; A QUARTER CHANGES ' if changed else ''}{' '.join(sorted(changed))}",
                  flush=True)
    print(f"{len(names) - unsteady} of {len(names)} constants change no first finding of {len(RECORDINGS)} recordings")
    return int(unsteady > 0)


def main() -> int:
    if sys.argv[1:2] == ["run"] and len(sys.argv) > 2:
        return run(sys.argv[2], sys.argv[3:] or [name for name, _ in DEFINITION.findall(HEADER)])
    if sys.argv[1:] != ["header"]:
        sys.exit(__doc__)
    print("#pragma once\n#include <stdlib.h>", DEFINITION.sub(scaled, HEADER), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
