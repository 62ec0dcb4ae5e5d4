#!/usr/bin/env python3
"""Times `streamlab explain` on a job of many ranks. It needs no GPU.

ranks.py STREAMLAB FOLDER: each rank is a stored rank's profile many times over, and is made in FOLDER.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from explain import MB, lengthen, measure, target

RANK: Path = Path(__file__).resolve().parent.parent / "fixtures/ranks/rank0.json.gz"
SIZE: int = 50 * MB
FEW: int = 16
MANY: int = 64


def make_ranks(folder: Path) -> None:
    """The ranks differ only in what they say of themselves, so each comes to its collectives with the others."""
    first = folder / "rank0.json"
    lengthen(RANK, first, SIZE)
    text = re.sub(r'"world_size": \d+', f'"world_size": {MANY}', first.read_text(encoding="utf-8"), count=1)
    for rank in range(MANY):
        (folder / f"rank{rank}.json").write_text(text.replace('"rank": 0', f'"rank": {rank}', 1), encoding="utf-8")


def explain_ranks(lab: str, folder: Path, count: int) -> tuple[float, float]:
    out = folder / "out"
    files = [str(folder / f"rank{rank}.json") for rank in range(count)]
    figures = measure([lab, "explain", *files, "--no-graphs", "--out", str(out)])
    if len((out / "ranks.csv").read_text(encoding="utf-8").splitlines()) != count + 1:
        sys.exit("some ranks were left out")
    shutil.rmtree(out)
    return figures


def main(lab: str, parent: str) -> None:
    folder = Path(parent, "ranks")
    folder.mkdir(parents=True, exist_ok=True)
    print("Explaining a job, graphs aside")
    subprocess.run([sys.executable, __file__, "--make", folder], check=True)
    size = (folder / "rank0.json").stat().st_size / MB
    few, _ = explain_ranks(lab, folder, FEW)
    seconds, memory = explain_ranks(lab, folder, MANY)
    shutil.rmtree(folder)
    target(f"{MANY} ranks of {size:.0f} MB in {seconds:.1f} s and {memory:.0f} MB (target: 2000 MB)", memory < 2000)
    most = 1.2 * MANY / FEW
    target(f"that is {seconds / few:.1f} times as long as {FEW} ranks (target: {most:.1f})", seconds / few <= most)


if __name__ == "__main__":
    # A child's peak memory starts at its parent's, so the profiles are made in another process.
    if sys.argv[1] == "--make":
        make_ranks(Path(sys.argv[2]))
    else:
        main(*sys.argv[1:])
