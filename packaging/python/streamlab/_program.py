"""The program that the wheel holds, and the command that starts it."""

import os
import signal
import sys
from pathlib import Path

PROGRAM = Path(__file__).with_name("bin") / "streamlab"


def environment() -> dict[str, str]:
    """Tells the program where NVIDIA's wheels are. LD_LIBRARY_PATH would also change the traced program."""
    folders = [str(found) for place in sys.path for found in sorted(Path(place).resolve().glob("nvidia/*/lib"))]
    folders.insert(0, os.environ.get("STREAMLAB_LIBRARIES", ""))
    return {**os.environ, "STREAMLAB_LIBRARIES": os.pathsep.join(filter(None, folders))}


def main() -> None:
    # Python ignores these, and the traced program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execve(PROGRAM, ["streamlab", *sys.argv[1:]], environment())
