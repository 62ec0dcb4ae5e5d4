#!/usr/bin/env python3
"""Runs the recipes on a GPU. For each, the program before the change must get the finding, the one
after it must give the same results, and the share of the time that it wins must lie within 25% of
the prediction. A busy host can spoil a time or a trace, so a recipe that misses is tried once more.
One whose results differ is not.

recipes.py write FOLDER                         the programs before and after, as files
recipes.py run STREAMLAB FOLDER [NAME ...]      build, run and trace them there
recipes.py manual                               print docs/recipes.md
"""

import csv
import math
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

HOME = Path(__file__).resolve().parents[1] / "recipes"
FRAMEWORKS = {"any": "any program", "cuda": "CUDA", "pytorch": "PyTorch", "cupy": "CuPy", "jax": "JAX"}
TOLERANCE, SAME_RESULTS, AT_ONCE = 0.25, 2e-3, 14
ENVIRONMENT = {"PYTHONDONTWRITEBYTECODE": "1", "XLA_PYTHON_CLIENT_PREALLOCATE": "false", "OMP_NUM_THREADS": "1"}
Outcome = Literal["holds", "missed", "WRONG"]


@dataclass
class Recipe:
    name: str
    language: str
    keys: dict[str, str]
    change: str

    def program(self, side: str) -> str:
        other = {"before": "+", "after": "-"}[side]
        return "".join(line[1:] + "\n" for line in self.change.splitlines() if not line.startswith(other))


def read(path: Path) -> Recipe:
    head, change = path.read_text().split("@@\n", 1)
    keys = dict(line.split(": ", 1) for line in head.replace("\n  ", " ").splitlines())
    name, language, _ = path.name.split(".")
    return Recipe(name, language, keys, change)


def write(recipes: list[Recipe], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for helper in HOME.glob("recipe.*"):
        shutil.copy(helper, folder)
    for recipe in recipes:
        for side in ("before", "after"):
            (folder / f"{recipe.name}-{side}.{recipe.language}").write_text(recipe.program(side))


def command_for(recipe: Recipe, side: str, folder: Path) -> list[str]:
    source = folder / f"{recipe.name}-{side}.{recipe.language}"
    if recipe.language == "py":
        return [sys.executable, str(source)]
    libraries = [f"-l{name}" for name in ("cublas", "cufft") if name in recipe.change]
    nvcc = [os.environ.get("NVCC", "nvcc"), "-O2", "-g", "-std=c++17", "-arch=native"]
    subprocess.run([*nvcc, source, "-o", source.with_suffix(""), *libraries], check=True)
    return [str(source.with_suffix(""))]


def prepare(command: list[str], log: Path) -> subprocess.Popen[str]:
    """Imports and compiling take far longer than the timed runs, so programs get ready side by side."""
    with log.open("w") as errors:
        process = subprocess.Popen(["timeout", "-k", "5", "400", *command], stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=errors, text=True, env=os.environ | ENVIRONMENT)
    assert process.stdout
    while process.stdout.readline() not in ("ready\n", ""):
        pass
    return process


def finish(process: subprocess.Popen[str]) -> list[float]:
    """Gives its time and then its results, or nothing if it failed."""
    found = re.search(r"^took (.*)", process.communicate("\n")[0], re.MULTILINE)
    return [float(word) for word in found[1].split()] if found else []


def rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def judge(recipe: Recipe, before: list[float], after: list[float], trace: Path) -> tuple[Outcome, str]:
    if not before or not after:
        return "WRONG", f"the program {'after' if before else 'before'} the change failed"
    won = 1 - after[0] / before[0]
    measured = f"{before[0] / 1000:6.1f} to {after[0] / 1000:6.1f} ms, won {won:4.0%}"
    if math.dist(before[1:], after[1:]) > SAME_RESULTS * math.hypot(*before[1:]):
        return "WRONG", f"{measured}, but the results differ: {before[1:4]} and {after[1:4]}"
    findings = rows(trace / "findings.csv")
    own = [row for row in findings if row["recipe"] == recipe.name]
    if not own:
        return "missed", f"{measured}, but the findings are: {' '.join(row['recipe'] for row in findings) or 'none'}"
    predicted = float(own[0]["saves_us"]) / float(rows(trace / "summary.csv")[0]["untraced_us"])
    is_near = abs(won - predicted) <= TOLERANCE * predicted
    return "holds" if is_near else "missed", f"{measured}, predicted {predicted:4.0%}"


def try_each(lab: str, recipes: list[Recipe], folder: Path) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        befores = pool.map(lambda recipe: command_for(recipe, "before", folder), recipes)
        afters = pool.map(lambda recipe: command_for(recipe, "after", folder), recipes)
        runs = [(recipe, before, after) for recipe, before, after in zip(recipes, befores, afters)]
        for first in range(0, len(runs), AT_ONCE):
            waiting = []
            for recipe, before, after in runs[first : first + AT_ONCE]:
                trace = folder / f"{recipe.name}.trace"
                shutil.rmtree(trace, ignore_errors=True)
                commands = {"before": before, "after": after,
                            "traced": [lab, "trace", "--no-graphs", "--out", str(trace), "--", *before]}
                starting = [pool.submit(prepare, command, folder / f"{recipe.name}-{kind}.log")
                            for kind, command in commands.items()]
                waiting.append((recipe, trace, starting))
            ready = [(recipe, trace, [start.result() for start in starting]) for recipe, trace, starting in waiting]
            for recipe, trace, processes in ready:
                outputs = [finish(process) for process in processes]
                outcomes[recipe.name], why = judge(recipe, outputs[0], outputs[1], trace)
                print(f"{outcomes[recipe.name]:7}{recipe.name:24}{why}", flush=True)
    return outcomes


def run(lab: str, recipes: list[Recipe], folder: Path) -> int:
    write(recipes, folder)
    outcomes = try_each(lab, recipes, folder)
    missed = [recipe for recipe in recipes if outcomes[recipe.name] == "missed"]
    outcomes |= try_each(lab, missed, folder)
    held = list(outcomes.values()).count("holds")
    print(f"{held} of {len(recipes)} recipes hold, and {len(missed)} were tried twice")
    return int(held < len(recipes))


def changed_lines(recipe: Recipe) -> str:
    """With a line on either side."""
    lines = recipe.change.splitlines()
    shown = [at for at in range(len(lines)) if any(line[:1] in ("-", "+") for line in lines[max(0, at - 1) : at + 2])]
    return "\n".join((" ...\n" if at - 1 not in shown and at != shown[0] else "") + lines[at] for at in shown)


def manual(recipes: list[Recipe]) -> str:
    sections = []
    for recipe in recipes:
        callers = recipe.keys.get("within", "").split()
        within = ", where the call is made within " + " or ".join(f"`{sign}`" for sign in callers) if callers else ""
        users = ", ".join(FRAMEWORKS[name] for name in recipe.keys["frameworks"].split())
        advice = recipe.keys["advice"].replace("_", "\\_")
        sections.append(f"## {recipe.name}\n\nFor {users}{within}. {advice}\n\n```diff\n{changed_lines(recipe)}\n```\n")
    return "\n".join([(HOME / "README.md").read_text().split("\n## ")[0], *sections])


def main() -> int:
    recipes = [read(path) for path in sorted(HOME.glob("*.diff"), key=lambda path: path.name.split(".")[0])]
    command, *words = sys.argv[1:] or [""]
    if command == "run" and len(words) >= 2:
        lab, folder, *names = words
        chosen = [recipe for recipe in recipes if not names or recipe.name in names]
        return run(lab, sorted(chosen, key=lambda recipe: recipe.language), Path(folder).resolve())
    if command == "write" and len(words) == 1:
        write(recipes, Path(words[0]))
    elif command == "manual":
        print(manual(recipes), end="")
    else:
        sys.exit(__doc__)
    return 0


if __name__ == "__main__":
    sys.exit(main())
