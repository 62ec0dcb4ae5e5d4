from __future__ import annotations

import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from streamlab._explain import Error, Profiler, StrPath, explain


def rank_and_world() -> tuple[int, int]:
    distributed = sys.modules.get("torch.distributed")
    if distributed and distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return 0, 1


def new_folder(parent: Path) -> Path:
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=parent))
    folder.chmod(parent.stat().st_mode)
    return folder


def save(profiler: Profiler, parent: Path, cycle: int) -> Path | None:
    """Gives the folder that holds all the ranks' profiles, to the one rank that completes it."""
    rank, world = rank_and_world()
    parent.mkdir(parents=True, exist_ok=True)
    if world == 1:
        folder = new_folder(parent)
        profiler.export_chrome_trace(str(folder / "profile.json"))
        return folder
    gathering = parent / f"gathering-{cycle}"
    gathering.mkdir(exist_ok=True)
    draft = parent / f".rank{rank}-{cycle}.json"
    profiler.export_chrome_trace(str(draft))
    draft.replace(gathering / f"rank{rank}.json")
    if len(list(gathering.glob("rank*.json"))) < world:
        return None
    folder = new_folder(parent)
    try:
        return gathering.rename(folder)
    except FileNotFoundError:  # another rank was quicker
        folder.rmdir()
        return None


def handler(dir_name: StrPath = "results", *, what_if: str | Sequence[str] = ()) -> Callable[[Profiler], None]:
    """For torch.profiler's on_trace_ready: saves each profile under `dir_name`, and prints its report on stderr.

    The ranks of a job are explained together, by the last to save. A failure is printed, and never stops the job.
    """
    parent = Path(os.path.abspath(os.path.expanduser(dir_name)))
    cycle = 0

    def on_trace_ready(profiler: Profiler) -> None:
        nonlocal cycle
        cycle += 1
        try:
            folder = save(profiler, parent, cycle)
            if folder:
                report = explain(sorted(folder.iterdir()), what_if=what_if, out=folder / "report")
                print(f"{report}\nReport:  {folder / 'report/report.html'}", file=sys.stderr)
        except (Error, OSError) as error:
            print(f"streamlab: {error}", file=sys.stderr)

    return on_trace_ready
