#!/usr/bin/env python3
"""Sets streamlab's first finding for each program here beside what its fix was measured to win.

score.py STREAMLAB FOLDER                  scores the recordings in FOLDER; needs no GPU
score.py STREAMLAB FOLDER --record [NAME]  first builds, times and traces the programs into FOLDER
"""

import argparse
import csv
import os
import re
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE: Path = Path(__file__).resolve().parent
TOLERANCE: float = 0.25  # of the saving, for an answer to count as right
Row = dict[str, str]


def rows_of(path: Path) -> list[Row]:
    with open(path, encoding="utf-8") as table:
        return list(csv.DictReader(table))


def command_for(source: Path, scratch: Path) -> list[str]:
    if source.suffix == ".py":
        return ["python3", "-B", str(source)]
    program = str(scratch / source.stem)
    libraries = ["-lcublas"] if "cublas" in source.read_text() else []
    subprocess.run(["nvcc", "-O2", "-g", "-arch=native", str(source), "-o", program, *libraries], check=True)
    return [program]


def timed(command: list[str], setting: str) -> str:
    """Gives the milliseconds that the program prints. `setting` is NAME=VALUE, or empty."""
    environment = os.environ | dict([setting.split("=")] if setting else [])
    output = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    return re.findall(r"elapsed_ms (\S+)", output.stdout)[0]


def record(lab: str, folder: Path, names: list[str]) -> None:
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch, open(folder / "times.csv", "w") as times:
        print("program,fix,faulty_ms,fixed_ms,traced_ms", file=times)
        rows = [row for row in rows_of(HERE / "programs.csv") if not names or Path(row["program"]).stem in names]
        with ThreadPoolExecutor() as pool:
            commands = list(pool.map(lambda row: command_for(HERE / row["program"], Path(scratch)), rows))
        for row, command in zip(rows, commands):
            source = HERE / row["program"]
            trace = [lab, "trace", "--no-graphs", "--out", str(folder / source.stem), "--"]
            faulty = timed(command, row["faulty_with"])
            fixed = "" if row["fix"] == "none" else timed([*command, "fixed"], row["fixed_with"])
            traced = timed([*trace, *command], row["faulty_with"])
            print(source.stem, row["fix"], faulty, fixed, traced, sep=",", file=times, flush=True)


def is_at_fault(finding: Row) -> bool:
    source = HERE / Path(finding["file"]).name
    lines = source.read_text().splitlines()[int(finding["line"]) - 1 :] if source.is_file() else [""]
    statement_end = next(line for line in lines if ";" in line or source.suffix != ".cu")
    return statement_end.endswith(" fault")


def score(lab: str, folder: Path) -> None:
    errors: list[float] = []
    replays: list[float] = []
    in_range = on_the_line = right = 0
    print(f"{'program':26}{'replay':>7}  {'advised':13}{'predicted ms':>22}{'measured':>10}")
    for row in rows_of(folder / "times.csv"):
        with tempfile.TemporaryDirectory() as out:
            explain = [lab, "explain", str(folder / row["program"]), "--no-graphs", "--out", out]
            subprocess.run(explain, check=True, capture_output=True)
            summary = rows_of(Path(out, "summary.csv"))[0]
            findings = rows_of(Path(out, "findings.csv"))
        replays.append(float(summary["replay_error_percent"]))
        line = f"{row['program']:26}{replays[-1]:6.1f}%  {findings[0]['fix'] if findings else '':13}"
        if findings and findings[0]["fix"] in row["fix"].split("|"):
            # The window holds the warm-up too, which the program does not time.
            scale = float(row["traced_ms"]) / float(summary["wall_us"])
            said, low, high = (float(findings[0][f"saves{end}_us"]) * scale for end in ("", "_lo", "_hi"))
            won = float(row["faulty_ms"]) - float(row["fixed_ms"])
            errors.append(abs(said / won - 1))
            in_range += low <= won <= high
            line += f"{f'{said:.0f} ({low:.0f} to {high:.0f})':>22}{won:10.0f}"
            has_line = findings[0]["line"] != ""  # a profile with no stacks has none
            misplaced = has_line and not is_at_fault(findings[0])
            on_the_line += has_line and not misplaced
            right += errors[-1] <= TOLERANCE and not misplaced
            line += f"  but line {findings[0]['line']} is not at fault" if misplaced else ""
        elif row["fix"] != "none":
            line += f"  its own fix is {row['fix']}"
        else:
            right += not findings
        print(line)
    print(f"{right} of {len(replays)} are right.")
    print(f"{sum(error <= 5 for error in replays)} of {len(replays)} replay within 5%.")
    print(
        f"{len(errors)} are advised their own fix. The saving's error has a median of "
        f"{statistics.median(errors or [0]):.1%} and is at most {max(errors or [0]):.0%}; "
        f"{in_range} are within the range given, and {on_the_line} name a line at fault."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("streamlab")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--record", nargs="*", metavar="NAME")
    arguments = parser.parse_args()
    if arguments.record is not None:
        record(arguments.streamlab, arguments.folder, arguments.record)
    score(arguments.streamlab, arguments.folder)


if __name__ == "__main__":
    main()
