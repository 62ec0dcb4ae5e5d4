#!/usr/bin/env python3
"""Times `streamlab explain` on a long PyTorch profile, against Python's json.load. It needs no GPU.

explain.py STREAMLAB FOLDER [PROFILE]: the long profile is PROFILE, many times over, and is made in FOLDER.
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

USUAL: Path = Path(__file__).resolve().parent.parent / "fixtures/profiles/training.json.gz"
MB: int = 1_000_000
SHIFTED: re.Pattern[str] = re.compile(r'(?<="ts": )\d+|(?<="correlation": )\d+|(?<=ProfilerStep#)\d+')


def lengthen(profile: Path, long: Path, size: int) -> None:
    """Each copy comes after the one before, in time and in its correlations and steps."""
    text = gzip.decompress(profile.read_bytes()).decode()
    start = text.index("[", text.index('"traceEvents"')) + 1
    events, end = json.JSONDecoder().raw_decode(text, start - 1)
    spans = [(event["ts"], event["ts"] + event["dur"]) for event in events if event.get("cat") == "cuda_runtime"]
    step = int(max(span[1] for span in spans) - min(span[0] for span in spans)) + 10_000
    body = text[start : end - 1]
    template = SHIFTED.sub("%d", body.replace("%", "%%"))
    numbers = [int(number) for number in SHIFTED.findall(body)]
    with open(long, "w", encoding="utf-8") as out:
        out.write(text[:start])
        for copy in range(-(-size // len(body))):
            out.write(("," if copy else "") + template % tuple(number + copy * step for number in numbers))
        out.write(text[end - 1 :])


def measure(command: list[str]) -> tuple[float, float]:
    """Gives its seconds and its peak memory in MB."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / MB


def explain(lab: str, long: Path) -> tuple[float, float]:
    out = long.with_suffix(".out")
    figures = measure([lab, "explain", str(long), "--whole", "--no-graphs", "--out", str(out)])
    shutil.rmtree(out)
    return figures


def parse_seconds(long: Path) -> float:
    timer = "import json, sys, time; t = time.perf_counter(); d = json.load(open(sys.argv[1])); print(time.perf_counter() - t)"
    return float(subprocess.run([sys.executable, "-c", timer, long], check=True, capture_output=True).stdout)


def target(line: str, met: bool) -> None:
    print(f"  {line}  {'met' if met else 'MISSED'}", flush=True)


def main(lab: str, folder: str, profile: str = str(USUAL)) -> None:
    long = Path(folder, "long.json")
    long.parent.mkdir(parents=True, exist_ok=True)
    print("Explaining a PyTorch profile, graphs aside; each time is the least of three")
    subprocess.run([sys.executable, __file__, "--lengthen", profile, long, str(200 * MB)], check=True)
    size = long.stat().st_size / MB
    runs = [(explain(lab, long), parse_seconds(long)) for _ in range(3)]
    (seconds, memory), parsing = min(run[0] for run in runs), min(run[1] for run in runs)
    target(f"{size:.0f} MB in {seconds:.2f} s, {seconds / parsing:.2f} times json.load (target: 1)", seconds < parsing)
    target(f"in {memory:.0f} MB of memory (target: {size / 2:.0f} MB)", memory < size / 2)
    subprocess.run([sys.executable, __file__, "--lengthen", profile, long, str(2000 * MB)], check=True)
    growth = min(explain(lab, long)[0] for _ in range(3)) / seconds / (long.stat().st_size / MB / size)
    target(f"ten times the size takes {10 * growth:.1f} times as long (target: 12)", growth <= 1.2)
    long.unlink()


if __name__ == "__main__":
    # A child's peak memory starts at its parent's, so the profile is made in another process.
    if sys.argv[1] == "--lengthen":
        lengthen(Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]))
    else:
        main(*sys.argv[1:])
