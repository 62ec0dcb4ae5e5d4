from __future__ import annotations

import os
import subprocess
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, Union, runtime_checkable

from streamlab import _program
from streamlab._report import Report

StrPath = Union[str, "os.PathLike[str]"]


@runtime_checkable
class Profiler(Protocol):
    """What is needed of torch.profiler.profile."""

    def export_chrome_trace(self, path: str, /) -> object: ...


class Error(RuntimeError):
    """The program refused its input or failed. The message is its own."""


def run_explain(inputs: Sequence[StrPath], flags: Sequence[str], out: Path) -> Report:
    paths = [Path(path).expanduser().absolute() for path in inputs]  # so that none is taken for a flag
    done = subprocess.run(
        [_program.PROGRAM, "explain", *paths, *flags, f"--out={out}"],
        env=_program.environment(),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        raise Error(done.stderr.strip().removeprefix("streamlab: ") or f"streamlab ended with {done.returncode}")
    for line in done.stderr.splitlines():
        if line.startswith("streamlab: warning: "):
            warnings.warn(line.removeprefix("streamlab: warning: "), stacklevel=3)
    return Report(out, done.stdout.rpartition("\nResults: ")[0])


def explain(
    source: Profiler | StrPath | Sequence[StrPath],
    *,
    what_if: str | Sequence[str] = (),
    range: str | None = None,
    whole: bool = False,
    full: bool = False,
    out: StrPath | None = None,
) -> Report:
    """Explains a profiler that has stopped, a profile, a trace's folder, or one of those paths for each rank.

    `what_if`, `range`, `whole` and `full` are the flags of `streamlab explain`. The results folder is kept only if
    `out` names one.
    """
    flags = [f"--what-if={question}" for question in ([what_if] if isinstance(what_if, str) else what_if)]
    flags += ([f"--range={range}"] if range else []) + (["--whole"] if whole else []) + (["--full"] if full else [])
    with tempfile.TemporaryDirectory(prefix="streamlab-") as scratch:
        folder = Path(out).expanduser() if out else Path(scratch, "results")
        if not isinstance(source, Profiler):
            return run_explain([source] if isinstance(source, (str, os.PathLike)) else source, flags, folder)
        profile = Path(scratch, "profile.json")
        source.export_chrome_trace(str(profile))
        try:
            return run_explain([profile], flags, folder)
        except Error as error:  # a profiler cannot be exported again
            kept = profile.rename(Path(tempfile.mkdtemp(prefix="streamlab-"), profile.name))
            raise Error(f"{error}\nThe profile is kept as {kept}") from None
