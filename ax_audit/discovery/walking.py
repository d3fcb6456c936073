"""Lists a project's sources and manifests."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from ax_audit.discovery import kinds
from ax_audit.discovery.patterns import Patterns, is_ignored
from ax_audit.errors import InputError, cause
from ax_audit.model import Problem
from ax_audit.userfiles import read_text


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
        pending = [(start, () if start else self._ignore_file("", ".git/info/exclude"))]
        while pending:
            folder, rules = pending.pop()
            entries = self._entries(folder)
            names = {entry.name for entry in entries}
            if folder != start and kinds.is_environment(folder[:-1].rpartition("/")[2], names):
                self.foreign.add(folder)
                continue
            self.folders.add(folder)
            if ".gitignore" in names:
                rules = (*rules, *self._ignore_file(folder, ".gitignore"))
            for entry in entries:
                path = folder + entry.name
                if not entry.is_dir(follow_symlinks=False):
                    if kinds.is_wanted(entry.name):
                        if not is_ignored(rules, path, is_folder=False):
                            self.add(path, is_link=entry.is_symlink())
                    elif entry.name.endswith(kinds.JSON):
                        self.other_json.setdefault(entry.name, []).append(path)
                elif entry.name in kinds.FOREIGN_FOLDERS:
                    self.foreign.add(f"{path}/")
                elif not is_ignored(rules, path, is_folder=True):
                    pending.append((f"{path}/", rules))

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

    def _ignore_file(self, folder: str, name: str) -> tuple[Patterns, ...]:
        path = self.root / folder / name
        try:
            return (Patterns(folder, read_text(path).split("\n")),) if os.path.isfile(path) else ()
        except InputError:  # as git does, go on without it
            return ()
