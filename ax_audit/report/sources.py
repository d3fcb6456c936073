"""Finds the lines and the repository paths of the files that a report names."""

import os
from pathlib import Path

from ax_audit.model import SourceFile
from ax_audit.report.escaping import printable
from ax_audit.report.types import Located, Report

_WIDTH = 160


class Sources:
    """Splits each file into lines once, and only if it is shown."""

    def __init__(self, report: Report) -> None:
        self._texts, self._cells = report._sources, report._cells
        self._lines: dict[str, list[bytes]] = {}

    def line(self, within: Located, number: int) -> str | None:
        """A line of that place's file or cell as it was judged, or None if the report does not hold it."""
        file = within.file
        if within.cell is not None:
            number += self._cells[file][within.cell] - 1
        if file not in self._lines:
            self._lines[file] = self._texts.get(file, b"").splitlines()
        lines = self._lines[file]
        return lines[number - 1].decode(errors="replace").rstrip() if 1 <= number <= len(lines) else None

    def excerpt(self, within: Located, numbers: list[int]) -> dict[int, str]:
        """Those lines ready to show: printable, cut to a width, and without the indentation that they share."""
        lines = {number: line.expandtabs(4) for number in numbers if (line := self.line(within, number)) is not None}
        margin = min((indentation(line) for line in lines.values() if line), default=0)
        return {number: _cut(line[margin:]) for number, line in lines.items()}

    def code(self, place: Located) -> str:
        return self.excerpt(place, [place.line]).get(place.line, "")


def is_python(place: Located) -> bool:
    return SourceFile(place.file, b"").language == "python"


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _cut(line: str) -> str:
    return printable(line if len(line) <= _WIDTH else line[: _WIDTH - 3] + "...")


def host_line(place: Located) -> int:
    """The line to give a code host. It shows a notebook as JSON, where a cell's lines mean nothing."""
    return max(place.line, 1) if place.cell is None else 1


def repository_path(report: Report, file: str) -> str:
    """The path from the repository's root, as a code host knows the file: through no symbolic link."""
    root = os.path.realpath(report._root)
    real = Path(os.path.realpath(report._cwd / file))
    if real.is_relative_to(root):
        return real.relative_to(root).as_posix()
    # A link that leaves the repository is known there only by its own name.
    return Path(os.path.relpath(Path(os.path.realpath(report._cwd), file), root)).as_posix()
