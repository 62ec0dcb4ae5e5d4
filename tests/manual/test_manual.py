"""Follows the manual as a reader would: its commands run, its output is real, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "SKILL.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
LAB = ROOT / "build/streamlab"
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return [code for name, code in FENCE.findall(page.read_text()) if name == language]


def squeezed(text):
    return " ".join(text.split())


def can_run(line):
    lacks_toolkit = "# needs the CUDA toolkit" in line and not shutil.which("nvcc")
    return "# needs a GPU" not in line and not lacks_toolkit and line != "make test"  # which runs this


def output_of(command, folder):
    """The folder stands for a clone that has been built."""
    environment = {**os.environ, "PATH": f"{LAB.parent}:{os.environ['PATH']}", "MAKEFLAGS": "", "CI": ""}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def stored_runs():
    folders = [cures.parent for cures in ROOT.glob("tests/fixtures/*/cures.csv")]
    return "".join(output_of([LAB, "report", folder, "--no-graphs"], ROOT) for folder in folders)


@each_page
def test_the_commands_run_and_print_what_is_shown(page, tmp_path, stored_runs):
    for entry in ROOT.iterdir():
        if entry.name != "results":
            (tmp_path / entry.name).symlink_to(entry)
    script = "\n".join(filter(can_run, "".join(blocks(page, "sh")).splitlines()))
    output = output_of(["bash", "-euxo", "pipefail", "-c", script], tmp_path) + stored_runs
    for program in blocks(page, "python"):
        output += output_of([sys.executable, "-c", program], tmp_path)
    for shown in blocks(page, "text"):
        for piece in re.split(r"^\.\.\.$", shown, flags=re.MULTILINE):
            assert squeezed(piece) in squeezed(output)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_the_links_and_the_named_files_exist(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", FENCE.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
    for name in re.findall(r"\b(?:configs|docs|src|tests)/[\w./-]*\w", page.read_text()):
        assert "NAME" in name or (ROOT / name).exists(), name
