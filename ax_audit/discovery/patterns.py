"""Patterns in the syntax of .gitignore, for ignore files and for `exclude`."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ax_audit.userfiles import portable

_WILDCARDS = re.compile(r"\[.*\]|\\.?|[*?]")


class _Pattern(NamedTuple):
    """`literal` is a part of every name that matches. `depth` is the number of slashes in a match, if it is fixed."""

    glob: str
    literal: str
    depth: int | None
    folders_only: bool
    negated: bool


@cache
def _matcher(glob: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines([glob]).match_file
    except (ValueError, re.error):  # git, too, lets a malformed pattern match nothing
        return lambda path: False


def _parse(line: str) -> _Pattern:
    text = portable(line if line.endswith("\\ ") else line.rstrip())
    glob = text.removeprefix("!").removesuffix("/")
    literal = max(_WILDCARDS.split(glob.rpartition("/")[2]), key=len)
    depth = glob.lstrip("/").count("/") if "/" in glob and "**" not in glob else None
    return _Pattern(glob, literal, depth, text.endswith("/"), text.startswith("!"))


class Patterns:
    """The patterns of one ignore file, which sits in `folder` (empty, or ending in a slash).

    Each is tested on a path's last name only: the folders on the way have had their own turn. Most are ruled out by a
    substring test and never compiled, which keeps a 200-line .gitignore cheap.
    """

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._start = len(folder)
        self._last_first = [_parse(line) for line in lines if line.strip() and not line.startswith("#")][::-1]

    def decide(self, path: str, is_folder: bool) -> bool | None:
        """True to leave the path out, False to keep it, None where no pattern speaks of it."""
        path = portable(path[self._start :])
        name = path.rpartition("/")[2]
        for glob, literal, depth, folders_only, negated in self._last_first:
            if literal not in name or (folders_only and not is_folder) or depth not in (None, path.count("/")):
                continue
            if _matcher(glob)(path if "/" in glob else name):
                return not negated
        return None


def is_ignored(rules: Sequence[Patterns], path: str, is_folder: bool) -> bool:
    """`rules` go from the outermost ignore file to the nearest, which has the last word."""
    for patterns in reversed(rules):
        if (decision := patterns.decide(path, is_folder)) is not None:
            return decision
    return False


class Excludes:
    """The user's patterns, read from `folder`. One that spells a path matches it, brackets and all."""

    def __init__(self, globs: Sequence[str], folder: Path) -> None:
        self._prefix = os.path.join(folder, "")
        self._spelled = {portable(os.path.normpath(folder / glob.replace("\\", "/"))) for glob in globs}
        self._patterns = Patterns("", (re.sub(r"^(!?)\./", r"\1/", glob) for glob in globs))
        self._folders: dict[str, bool] = {}

    def match(self, absolute: str, is_folder: bool = False) -> bool:
        if not absolute.startswith(self._prefix) or absolute == self._prefix:
            return False
        parent = os.path.dirname(absolute)
        if parent not in self._folders:
            self._folders[parent] = self.match(parent, is_folder=True)
        relative = absolute[len(self._prefix) :].replace(os.sep, "/")
        is_spelled = portable(absolute) in self._spelled
        return self._folders[parent] or is_spelled or bool(self._patterns.decide(relative, is_folder))
