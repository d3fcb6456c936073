"""Lists a project's sources and manifests."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ax_audit import git
from ax_audit.discovery import kinds
from ax_audit.discovery.patterns import Patterns, is_ignored
from ax_audit.errors import InputError, cause
from ax_audit.model import Problem
from ax_audit.userfiles import read_text

Rules = tuple[Patterns, ...]


@dataclass
class Listing:
    """Paths are relative to `root`, and a folder's is empty or ends in a slash.

    `only` limits the walk to these entries of the root.
    `aliases` maps a link to the project's file that it points to. `foreign` has the folders of installed packages.
    `other_json` has, by name, the JSON files that are read only if a manifest names them.
    """

    root: Path
    only: frozenset[str] | None = None
    files: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)
    foreign: set[str] = field(default_factory=set)
    aliases: dict[str, str] = field(default_factory=dict)
    other_json: dict[str, list[str]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def walk(self, start: str) -> None:
        """Adds what is under `start`, whatever the ignore files above it say. Links to folders are not followed."""
        # In an ignored folder, which has no rules, only what git tracks is read.
        pending: list[tuple[str, Rules | None]] = [(start, () if start else self._ignore_file("", ".git/info/exclude"))]
        while pending:
            folder, rules = pending.pop()
            entries = self._entries(folder)
            names = {entry.name for entry in entries}
            if folder != start and kinds.is_environment(folder[:-1].rpartition("/")[2], names):
                self.foreign.add(folder)
                continue
            if folder != start and ".git" in names and _repository(self.root / folder) == _repository(self.root):
                continue
            if rules is not None:
                self.folders.add(folder)
                rules += self._ignore_file(folder, ".gitignore") if ".gitignore" in names else ()
            for entry in entries:
                path = folder + entry.name
                if not entry.is_dir(follow_symlinks=False):
                    if kinds.is_wanted(entry.name):
                        if (rules is not None and not is_ignored(rules, path, False)) or path in self._tracked:
                            self.add(path, is_link=entry.is_symlink())
                    elif entry.name.endswith(kinds.JSON):
                        self.other_json.setdefault(entry.name, []).append(path)
                elif entry.name in kinds.FOREIGN_FOLDERS:
                    self.foreign.add(f"{path}/")
                elif rules is not None and not is_ignored(rules, path, is_folder=True):
                    pending.append((f"{path}/", rules))
                elif path in self._tracked:
                    pending.append((f"{path}/", None))

    @cached_property
    def _tracked(self) -> set[str]:
        """The files that git tracks, and their folders. Without git, or a repository, there are none."""
        try:
            found = parents = git.tracked_files(self.root)
        except InputError:
            return set()
        while parents := {path.rpartition("/")[0] for path in parents} - found:
            found |= parents
        return found

    def add(self, path: str, *, is_link: bool) -> None:
        if is_link:
            target = Path(os.path.realpath(self.root / path))
            if os.path.isdir(target):
                return
            if os.path.isfile(target) and target.is_relative_to(self.root):
                self.aliases[path] = target.relative_to(self.root).as_posix()
        self.files.add(path)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(os.path.join(self.root, folder)) as entries:
                return [entry for entry in entries if folder or self.only is None or entry.name in self.only]
        except OSError as error:
            self.problems.append(Problem(folder[:-1], 1, "unreadable", f"cannot list this folder: {cause(error)}"))
            return []

    def _ignore_file(self, folder: str, name: str) -> Rules:
        path = self.root / folder / name
        try:
            return (Patterns(folder, read_text(path).split("\n")),) if os.path.isfile(path) else ()
        except InputError:  # as git does, go on without it
            return ()


def _repository(checkout: Path) -> Path:
    """The git folder that all worktrees of one repository share. A worktree's `.git` is a file that points into it."""
    marker = checkout / ".git"
    with suppress(InputError, ValueError):
        if os.path.isfile(marker):
            marker = Path(os.path.realpath(checkout / read_text(marker).removeprefix("gitdir:").strip()))
    return marker.parent.parent if marker.parent.name == "worktrees" and marker.name != ".git" else marker
