"""What the two languages share in placing the store module."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ax_audit.fix.marks import Wrap
from ax_audit.fix.outline import Import
from ax_audit.fix.plan import Plan
from ax_audit.fix.source import Edit, Source
from ax_audit.fix.tree import Tree


class Module(NamedTuple):
    """A store. A file with all the `signatures` is an earlier patch's copy of it."""

    stem: str
    signatures: tuple[str, ...]


CHECKPOINTS = Module("checkpoint_store", ("class Checkpoint", "restore(", "save(", "clear(", "fields"))
REPLIES = Module("replay_store", ("resumable", "CHECKPOINT_DIR", "hook"))


@dataclass(eq=False)
class Target:
    """A file to patch. `floor` is the highest folder in which the patch may add a file.

    `plan` has the edits that skip finished items, and `replays` those that replay replies.
    """

    path: Path
    root: Path
    floor: Path
    source: Source
    plan: Plan
    replays: list[Edit | Wrap] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.path.relative_to(self.root).as_posix()

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.source.text, self.path.suffix, self.plan.style)

    def leading_imports(self) -> list[Import]:
        """Those above the first line that uses the replay store. Code may stand between two imports."""
        uses = [each.span.start if isinstance(each, Wrap) else each.start for each in self.replays]
        return [each for each in self.plan.imports if each.leads and all(each.span.end <= at for at in uses)]

    def imports(self, module: Module) -> dict[str, str]:
        """What the edits take from a store, each with its name in this file."""
        if module is CHECKPOINTS:
            return {"Checkpoint": self.plan.store_class} if self.plan.edits and not self.plan.has_import else {}
        added = " ".join(each.text if isinstance(each, Edit) else each.opening for each in self.replays)
        return {name: local for name, local in sorted(self.tree.wanted.items()) if re.search(rf"\b{local}\(", added)}

    def lacks(self, module: Module) -> bool:
        """A file that only makes a client takes nothing from the replay store, but must load it."""
        is_unloaded = module is REPLIES and bool(self.replays) and "replay-store" not in self.source.text
        return bool(self.imports(module)) or (is_unloaded and self.path.suffix != ".py")

    def folders(self) -> list[Path]:
        """The file's folder and those above it, up to the project's root."""
        return [folder for folder in self.path.parents if folder.is_relative_to(self.root)] or [self.path.parent]


@dataclass
class Stores:
    """The store modules that the patch adds."""

    added: dict[Path, str] = field(default_factory=dict)

    def find(self, folders: Iterable[Path], module: Module, suffix: str) -> Path | None:
        for folder in folders:
            for path in _numbered(folder, module, suffix):
                if path in self.added or all(mark in read_text(path) for mark in module.signatures):
                    return path
                if not self._is_taken(path):
                    break
        return None

    def add(self, folder: Path, module: Module, suffix: str, text: str) -> Path:
        path = next(path for path in _numbered(folder, module, suffix) if not self._is_taken(path))
        self.added[path] = text
        return path

    def _is_taken(self, path: Path) -> bool:
        """An import names no suffix, and tsc writes `a.js` for `a.ts`, so one stem serves one module."""
        suffixes = (".py",) if path.suffix == ".py" else (".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", ".tsx")
        return any(each in self.added or os.path.lexists(each) for each in map(path.with_suffix, ("", *suffixes)))


def _numbered(folder: Path, module: Module, suffix: str) -> Iterator[Path]:
    separator = "_" if suffix == ".py" else "-"
    stem = module.stem.replace("_", separator)
    return (folder / f"{stem}{f'{separator}{n}' if n > 1 else ''}{suffix}" for n in count(1))


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except OSError:
        return ""


def template(module: Module, suffix: str) -> str:
    name = next(_numbered(Path(), module, suffix)).name
    return files("ax_audit.fix").joinpath("templates", name).read_text("utf-8")
