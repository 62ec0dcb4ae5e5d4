"""Builds the program with make, and puts it in the wheel."""

import os
import platform
import re
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def platform_tag(programs: list[Path]) -> str:
    """Every other library is linked in, so the newest glibc that they ask for decides where they run."""
    symbols = subprocess.run(["objdump", "-T", *programs], check=True, capture_output=True, text=True).stdout
    newest = max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", symbols))
    return f"manylinux_2_{newest}_{platform.machine()}"


class BuildProgram(BuildHookInterface):  # type: ignore[type-arg]  # its parameters differ between releases
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        folder = os.environ.get("STREAMLAB_BUILD", "build")
        build = Path(self.root, folder)
        subprocess.run(["make", "-C", self.root, "stripped", f"BUILD={folder}"], check=True)
        program = build / "stripped/streamlab"
        build_data["force_include"][str(program)] = "streamlab/bin/streamlab"
        build_data["extra_metadata"][str(build / "NOTICES")] = "NOTICES"
        build_data["tag"] = "py3-none-" + platform_tag([program, *build.glob("libstreamlab-trace.so")])
        build_data["pure_python"] = False
