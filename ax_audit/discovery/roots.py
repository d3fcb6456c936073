"""Finds the project that a path belongs to."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from ax_audit.discovery import kinds
from ax_audit.discovery.reading import read_file, source_of
from ax_audit.model import Problem

_MARKERS = ((".git",), ("pyproject.toml", "package.json"))
_SCRIPT_CONFIGS = ("tsconfig.json", "jsconfig.json")
_SAMPLED_FILES = 50
_PYTHON_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t]+(\.*)([\w.]*)", re.MULTILINE)
# `from "../llm"`, `import("../llm")`, `require("../llm")`
_SCRIPT_IMPORT_FROM_ABOVE = re.compile(r"""\b(?:from|import|require)[\s(]*["'](\.\./[^"'\s\0]*)["']""")


@dataclass(frozen=True, slots=True)
class Root:
    """`only` names the project's entries in a folder that also holds unrelated things, such as the user's home."""

    folder: Path
    only: frozenset[str] | None = None


class Roots:
    def __init__(self) -> None:
        self._marked = cache(_marked)
        self._is_shared = cache(_is_shared)
        self._names = cache(_names)
        self._needed_by = cache(self._find_needs)

    def of(self, target: Path, piped: bytes | None = None) -> Root:
        is_folder = os.path.isdir(target)
        start = target if is_folder else target.parent
        if marked := self._marked(start):
            return Root(marked)
        # Nothing marks the top. Stopping at `start` would cut off what it imports, and make it look clean.
        needed = [start, *self._needed_by(start), *(() if is_folder else self._imported(target, piped))]
        top = Path(os.path.commonpath(needed))
        if is_folder and top == start:
            return Root(start)
        # Any other module of a package may import it by name, which only the folder above it resolves.
        while "__init__.py" in self._names(top) and top != top.parent:
            top = top.parent
        if top.is_relative_to(cwd := Path.cwd()) and not self._is_shared(cwd):
            return Root(cwd)
        if top == start or not self._is_shared(top):
            return Root(top)
        return Root(top, frozenset(name for place in needed for name in place.relative_to(top).parts[:1]))

    def _find_needs(self, folder: Path) -> list[Path]:
        files = () if self._is_shared(folder) else islice(_sources(folder), _SAMPLED_FILES)
        return [place for file in files for place in self._imported(file)]

    def _imported(self, file: Path, piped: bytes | None = None) -> Iterator[Path]:
        source = read_file(str(file), file.name) if piped is None else source_of(file.name, piped)
        if isinstance(source, Problem) or kinds.why_not_source(file.name):
            return
        text = source.text.decode()
        if source.language == "python":
            for dots, module in set(_PYTHON_IMPORT.findall(text)):
                yield from self._module(file, len(dots), module)
            return
        for name in _SCRIPT_IMPORT_FROM_ABOVE.findall(text):
            place = Path(os.path.normpath(file.parent / name))
            stems = {each.partition(".")[0]: each for each in self._names(place.parent)}
            if found := stems.get(place.name.partition(".")[0]):
                yield place.parent / found
        configs = (folder / name for folder in file.parents for name in _SCRIPT_CONFIGS if name in self._names(folder))
        yield from (config for config in islice(configs, 1) if not self._is_shared(config.parent))

    def _module(self, file: Path, level: int, module: str) -> list[Path]:
        """The nearest file that a Python import can mean, and the folder that its name starts from."""
        first = module.partition(".")[0]
        if not level and first in sys.stdlib_module_names:
            return []
        for folder in file.parents[level - 1 : level] if level else file.parents:
            if first and self._names(folder).isdisjoint((first, f"{first}.py")):
                continue
            if level or file.is_relative_to(folder / first) or not self._is_shared(folder):
                place = folder.joinpath(*module.split("."))
                if found := next(filter(os.path.isfile, (place / "__init__.py", Path(f"{place}.py"))), None):
                    return [found, folder]
        return []


def _marked(folder: Path) -> Path | None:
    for markers in _MARKERS:
        for candidate in (folder, *folder.parents):
            if any(os.path.exists(candidate / marker) for marker in markers):
                return candidate
    return None


def _names(folder: Path) -> frozenset[str]:
    try:
        return frozenset(os.listdir(folder))
    except OSError:
        return frozenset()


def _is_shared(folder: Path) -> bool:
    """Whether a folder holds unrelated things, so that it is no project itself."""
    # Not tempfile.gettempdir(), which writes a probe and fails on a read-only system.
    general = (os.path.expanduser("~"), "/tmp", *filter(None, map(os.environ.get, ("TMPDIR", "TEMP"))))
    if folder.name in kinds.FOREIGN_FOLDERS or any(Path(os.path.realpath(it)).is_relative_to(folder) for it in general):
        return True
    signs = [marker for markers in _MARKERS for marker in markers]
    return any(os.path.exists(folder / name / sign) for name in _names(folder) for sign in signs)


def _sources(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(set(folders) - kinds.FOREIGN_FOLDERS)
        yield from (Path(parent, name) for name in sorted(files) if not kinds.why_not_source(name))
