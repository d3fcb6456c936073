"""What the two languages share in placing the store module."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import count
from pathlib import Path

from ax_audit.fix.plan import Plan
from ax_audit.fix.source import Source

_SIGNATURES = ("class Checkpoint", "restore(", "save(", "clear(", "fields")


@dataclass(frozen=True)
class Target:
    """A file with a loop to patch. `floor` is the highest folder in which the patch may add a file."""

    path: Path
    root: Path
    floor: Path
    source: Source
    plan: Plan

    def folders(self) -> list[Path]:
        """The file's folder and those above it, up to the project's root."""
        return [folder for folder in self.path.parents if folder.is_relative_to(self.root)] or [self.path.parent]


@dataclass
class Stores:
    """The store modules that the patch adds."""

    added: dict[Path, str] = field(default_factory=dict)

    def find(self, folders: Iterable[Path], stem: str, suffix: str) -> Path | None:
        for folder in folders:
            for path in _numbered(folder, stem, suffix):
                if path in self.added or all(mark in read_text(path) for mark in _SIGNATURES):
                    return path
                if not self._is_taken(path):
                    break
        return None

    def add(self, folder: Path, stem: str, suffix: str, text: str) -> Path:
        path = next(path for path in _numbered(folder, stem, suffix) if not self._is_taken(path))
        self.added[path] = text
        return path

    def _is_taken(self, path: Path) -> bool:
        """An import names no suffix, and tsc writes `a.js` for `a.ts`, so one stem serves one module."""
        suffixes = (".py",) if path.suffix == ".py" else (".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", ".tsx")
        return any(each in self.added or os.path.lexists(each) for each in map(path.with_suffix, ("", *suffixes)))


def _numbered(folder: Path, stem: str, suffix: str) -> Iterator[Path]:
    separator = "_" if suffix == ".py" else "-"
    return (folder / f"{stem}{f'{separator}{n}' if n > 1 else ''}{suffix}" for n in count(1))


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except OSError:
        return ""


def template(name: str) -> str:
    return files("ax_audit.fix").joinpath("templates", name).read_text("utf-8")
