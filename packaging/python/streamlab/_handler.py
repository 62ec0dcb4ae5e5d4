from __future__ import annotations

import contextlib
import itertools
import os
import socket
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from streamlab._explain import Profiler, StrPath, explain

CLOCK_SLACK = 2.0  # seconds; some disks round their times
cycles = itertools.count(1)  # of all the handlers, since a job may profile twice


def job_name() -> str:
    """The same for all the ranks of a job, and not for two jobs that run at once."""
    master = os.environ.get("MASTER_ADDR", "")
    if master in ("localhost", "127.0.0.1", "::1"):
        master = socket.gethostname()
    machine = master if master[:1].isdigit() else master.partition(".")[0]
    names = ("MASTER_PORT", "TORCHELASTIC_RUN_ID") if master else ("SLURM_STEP_ID", "PMIX_NAMESPACE", "MASTER_PORT")
    parts = [machine, *(os.environ.get(name) for name in ("SLURM_JOB_ID", *names))]
    return f"{zlib.crc32(ascii(parts).encode()):08x}"


def rank_and_world() -> tuple[int, int]:
    distributed = sys.modules.get("torch.distributed")
    if distributed and distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return 0, 1


def new_folder(parent: Path) -> Path:
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=parent))
    folder.chmod(parent.stat().st_mode)
    return folder


def save(profiler: Profiler, parent: Path, cycle: int, began: float) -> list[Path]:
    """Gives all the ranks' profiles, in a new folder, to the one rank that completes them."""
    rank, world = rank_and_world()
    parent.mkdir(parents=True, exist_ok=True)
    if world == 1:
        folder = new_folder(parent)
        profiler.export_chrome_trace(str(folder / "profile.json"))
        return [folder / "profile.json"]
    gathering = parent / f"gathering-{job_name()}-{cycle}"
    gathering.mkdir(exist_ok=True)
    own = gathering / f"rank{rank}.json"
    if own.exists():  # from a job that was killed
        own.rename(new_folder(parent) / own.name)
    draft = own.with_name(f".{own.name}")
    profiler.export_chrome_trace(str(draft))
    # Other ranks' files may be that job's too. The disk's own clock tells which are older than this one.
    since = draft.stat().st_mtime - (time.monotonic() - began) - CLOCK_SLACK
    draft.replace(own)
    folder = new_folder(parent)
    with contextlib.suppress(FileNotFoundError):  # a rank has yet to save, or another was quicker
        if all((gathering / f"rank{other}.json").stat().st_mtime >= since for other in range(world)):
            gathering.rename(folder)
            return [folder / f"rank{other}.json" for other in range(world)]
    folder.rmdir()
    print(f"streamlab: rank {rank}'s profile waits for the others in {gathering}", file=sys.stderr)
    return []


def handler(dir_name: StrPath = "results", *, what_if: str | Sequence[str] = ()) -> Callable[[Profiler], None]:
    """For torch.profiler's on_trace_ready: saves each profile under `dir_name`, and prints its report on stderr.

    The ranks of a job are explained together, by the last to save. A failure is printed, and never stops the job.
    """
    parent = Path(os.path.abspath(os.path.expanduser(dir_name)))
    began = time.monotonic()

    def on_trace_ready(profiler: Profiler) -> None:
        profiles = []
        try:
            profiles = save(profiler, parent, next(cycles), began)
            if profiles:
                out = profiles[0].with_name("report")
                print(f"{explain(profiles, what_if=what_if, out=out)}\nReport:  {out / 'report.html'}", file=sys.stderr)
        except Exception as error:  # such as a warning that the job has made an error
            kept = f"\nThe profile is kept in {profiles[0].parent}" if profiles else ""
            with contextlib.suppress(Exception):  # stderr may be closed
                print(f"streamlab: {error}{kept}", file=sys.stderr)

    return on_trace_ready
