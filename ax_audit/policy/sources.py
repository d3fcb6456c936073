"""Finds, in today's source, the loop, call or function that an old finding names."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ax_audit.discovery import Project
from ax_audit.model import SourceFile, Verdict
from ax_audit.policy.likeness import header_of, is_function, words_of
from ax_audit.syntax.facts import Attr, Call, Expr, FileFacts, Index, Name, Result
from ax_audit.syntax.loader import Loader
from ax_audit.userfiles import portable

MODULE = "<module>"


@dataclass(frozen=True, slots=True)
class Span:
    """The lines of a run. `holes` are those of the functions that are defined inside a function."""

    line: int
    end_line: int
    holes: tuple[range, ...] = ()

    def holds(self, line: int) -> bool:
        return self.line <= line <= self.end_line and not any(line in hole for hole in self.holes)


class Sources:
    """Takes paths as a baseline spells them. A file is parsed only when it is asked about."""

    def __init__(self, project: Project, *, cache: bool) -> None:
        self._project, self._cache = project, cache
        self._outlines: dict[str, _Outline] = {}

    @cached_property
    def _files(self) -> dict[str, SourceFile]:
        return {portable(file.path): file for file in self._project.files}

    def words(self, verdict: Verdict) -> str:
        lines = self._files[portable(verdict.file)].text.split(b"\n")[verdict.line - 1 : verdict.end_line]
        return words_of(b"\n".join(lines).decode("utf-8", "replace")[verdict.column - 1 :], verdict.header)

    def is_unread(self, path: str) -> bool:
        """Whether a file is there, but was left out of the scan."""
        return path not in self._files and is_on_disk(self._project, path)

    def spans(self, path: str, surface: str, header: str) -> list[Span]:
        """Each place where a run with this symbol and header could be."""
        if path not in self._files:
            return []
        if path not in self._outlines:
            file = self._files[path]
            with Loader({file.path: file.text}, jobs=1, cache=self._cache) as loader:
                self._outlines[path] = _Outline(loader.get(file.path))
        return list(self._outlines[path].spans(surface, header))


def is_on_disk(project: Project, path: str) -> bool:
    return os.path.lexists(project.root / os.fsdecode(path.encode("utf-8", "replace")))


class _Outline:
    def __init__(self, facts: FileFacts) -> None:
        self._facts = facts
        symbols = [""]
        for scope in facts.scopes[1:]:
            symbols.append(".".join(filter(None, (symbols[scope.parent], scope.name))))
        self._surfaces = [symbol or MODULE for symbol in symbols]

    def spans(self, surface: str, header: str) -> Iterator[Span]:
        facts = self._facts
        # A function without a name has the symbol of the one around it.
        own = [index for index, each in enumerate(self._surfaces) if each == surface]
        if is_function(header, surface):
            inner = (facts.blocks[scope.body] for scope in facts.scopes if scope.parent in own and scope.name)
            holes = tuple(range(body.line + 1, body.end_line + 1) for body in inner)
            bodies = (facts.blocks[facts.scopes[index].body] for index in own if not index or facts.scopes[index].name)
            yield from (Span(body.line, body.end_line, holes) for body in bodies)
            return
        wanted, names = header_of(header, surface), re.findall(r"[#\w$]+", header)[::-1]
        for scope in (facts.scopes[index] for index in own):
            for block in (facts.blocks[index] for index in scope.blocks):
                if block.header and header_of(block.header, surface).equals(wanted):
                    yield Span(block.line, block.end_line)
            for call in (facts.calls[index] for index in scope.calls if header.endswith("(...)")):
                if self._is_called(call, names):
                    yield Span(call.name_line, call.end_line)

    def _is_called(self, call: Call, names: list[str]) -> bool:
        """A call's header has the last few names of its callee. `names` has them from the last back."""
        found = list(self._names(call.callee))
        return bool(found and names) and found[: len(names)] == names[: len(found)]

    def _names(self, callee: Expr) -> Iterator[str]:
        match callee:
            case Name():
                yield callee.id
            case Attr():
                yield callee.name
                yield from self._names(callee.of)
            case Index():
                yield from self._names(callee.of)
            case Result():
                yield from self._names(self._facts.calls[callee.call].callee)
