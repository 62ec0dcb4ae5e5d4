#!/usr/bin/env python3
"""Sets each --what-if answer beside the program that really has the change.

what_if.py STREAMLAB FOLDER           scores the recordings in FOLDER, and needs no GPU
what_if.py STREAMLAB FOLDER CHANGES   first times and traces that program's parts into FOLDER
"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

TOLERANCE: float = 0.1


def rows_of(path: Path) -> list[dict[str, str]]:
    with open(path, encoding="utf-8") as table:
        return list(csv.DictReader(table))


def record(lab: str, folder: Path, changes: str) -> None:
    folder.mkdir(parents=True)
    with open(folder / "times.csv", "w", encoding="utf-8") as times:
        subprocess.run([changes], stdout=times, check=True)
    for name in dict.fromkeys(row["program"] for row in rows_of(folder / "times.csv")):
        trace = [lab, "trace", "--no-graphs", "--out", str(folder / name), "--", changes, name]
        subprocess.run(trace, check=True, capture_output=True)


def predicted_us(lab: str, recording: Path, question: str) -> float:
    with tempfile.TemporaryDirectory() as out:
        explain = [lab, "explain", str(recording), "--range", "timed", "--no-graphs", "--out", out]
        subprocess.run(explain + (["--what-if", question] if question else []), check=True, capture_output=True)
        saved = sum(float(row["saves_us"]) for row in rows_of(Path(out, "what_if.csv")))
        return float(rows_of(Path(out, "summary.csv"))[0]["untraced_us"]) - saved


def score(lab: str, folder: Path) -> bool:
    errors: list[float] = []
    print(f"  {'program':10}{'change':32}{'predicted ms':>13}{'measured ms':>13}{'error':>8}")
    for row in rows_of(folder / "times.csv"):
        said, measured = predicted_us(lab, folder / row["program"], row["question"]), float(row["measured_us"])
        change = row["question"] or "none"
        print(f"  {row['program']:10}{change:32}{said / 1e3:13.1f}{measured / 1e3:13.1f}{said / measured - 1:+8.1%}")
        if row["question"]:
            errors.append(abs(said / measured - 1))
    close = sum(error <= TOLERANCE for error in errors)
    print(f"  {close} of {len(errors)} changes are within {TOLERANCE:.0%} (target: all); the worst is {max(errors):.1%} off")
    return close == len(errors)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    print("\nWhat-if answers, against the changed programs")
    if len(sys.argv) == 4:
        record(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
    sys.exit(not score(sys.argv[1], Path(sys.argv[2])))
