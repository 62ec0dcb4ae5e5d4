"""An explanation, as it is read from a results folder."""

from __future__ import annotations

import html
import json
from pathlib import Path
from typing import Any


class Row(dict[str, Any]):
    """A row of one of the tables. Its columns are keys and attributes, so pandas.DataFrame takes a list of rows."""

    def __getattr__(self, column: str) -> Any:  # noqa: ANN401
        try:
            return self[column]
        except KeyError:
            raise AttributeError(column) from None


class Finding(Row):
    """A row of findings.csv. Times are predicted, over the window, for a run with no tracer."""

    fix: str
    title: str
    sure: int
    condition: str | None
    advice: str
    saves_us: float
    after_us: float
    file: str | None
    line: int | None


class PathRow(Row):
    """A row of path.csv: one cause at one place on the critical path."""

    cause: str
    name: str
    path_us: float
    at_most_us: float | None
    file: str | None
    line: int | None
    rank: int | None


class Report:
    """Prints as the terminal's report, and shows as the page in a notebook."""

    def __init__(self, folder: Path, text: str) -> None:
        self.data: dict[str, Any] = json.loads((folder / "explanation.json").read_text(encoding="utf-8"))
        self.html = (folder / "report.html").read_text(encoding="utf-8", errors="replace")
        self.text = text
        self.findings = [Finding(row) for row in self.data["findings"]]
        self.path = [PathRow(row) for row in self.data["path"]]
        self.what_if = [Row(row) for row in self.data["what_if"]]
        self.ranks = [Row(row) for row in self.data["ranks"]]
        self.gpus = [Row(row) for row in self.data["gpus"]]

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # A frame keeps the page's style and script apart from the notebook's.
        style = "width:100%;height:48rem;border:0;background:white"
        page = html.escape(self.html)
        return f'<iframe sandbox="allow-scripts" title="streamlab" style="{style}" srcdoc="{page}"></iframe>'
