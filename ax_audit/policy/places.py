"""Turns the analysis's places into a user's: paths from the working folder, and a notebook's lines into cells."""

import os
from functools import cache
from pathlib import Path
from typing import Protocol, TypedDict

from ax_audit.discovery import Project
from ax_audit.model import Verdict
from ax_audit.userfiles import shown


class _Placed(Protocol):
    @property
    def file(self) -> str: ...
    @property
    def line(self) -> int: ...


class _Fields(TypedDict):
    file: str
    cell: int | None
    line: int


class Places:
    def __init__(self, project: Project, cwd: Path) -> None:
        self._path = cache(lambda path: shown(os.path.join(project.root, path), cwd))
        self._cells = {file.path: file.cells for file in project.files if file.cells}

    def of(self, item: _Placed) -> _Fields:
        started = [(cell, first) for cell, first in self._cells.get(item.file, ()) if first <= item.line]
        cell, first = started[-1] if started else (None, 1)
        return {"file": self._path(item.file), "cell": cell, "line": item.line - first + 1}

    def end_line(self, verdict: Verdict) -> int:
        """Counted like the run's first line. A run that goes on in later cells is cut at the end of its first."""
        ends = [first - 1 for _, first in self._cells.get(verdict.file, ()) if first > verdict.line]
        return self.of(verdict)["line"] + min([verdict.end_line, *ends]) - verdict.line

    def notebooks(self) -> dict[str, dict[int, int]]:
        return {self._path(path): dict(cells) for path, cells in self._cells.items()}
