"""Whether two versions of a file have the same facts but for their places, and where each place has moved to.

The analysis uses offsets and lines only to order things, so it cannot tell two such versions apart.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from msgspec import Struct

from ax_audit.syntax.facts import Attr, Bind, Block, Call, Const, Defined, Exit, FileFacts, Name, Scope
from ax_audit.syntax.source import Source

# A block's bounds lie just outside its contents, even where they share an offset with them.
_OPENS, _STANDS, _CLOSES = range(3)
_Offset = tuple[int, int, int]
# The blocks that a run can be. Nothing reports the lines of the others.
_REPORTED = ("body", "for", "while")


class Moves(Struct, array_like=True):
    """By old places. A block's last line may move further than the code on it, so `ends` goes by its start."""

    lines: dict[int, int]
    columns: dict[tuple[int, int], int]
    ends: dict[tuple[int, int, int], int]

    def span(self, line: int, column: int, end_line: int) -> tuple[int, int, int]:
        end_line = self.ends.get((line, column, end_line)) or self.lines[end_line]
        return self.lines[line], self.columns.get((line, column), column), end_line


def moves_between(old: FileFacts, old_text: bytes, new: FileFacts, new_text: bytes) -> Moves | None:
    if old.fault or new.fault or _size(old) != _size(new):
        return None
    before, now = _Parted(old, old_text), _Parted(new, new_text)
    is_alike = before.shape == now.shape and _keeps_order(before.offsets, now.offsets)
    if not is_alike or not _keeps_order(before.lines, now.lines):
        return None
    columns = dict(pairs := list(zip(before.columns, (column for _, column in now.columns), strict=True)))
    ends = dict(spans := list(zip(before.spans, (end for *_, end in now.spans), strict=True)))
    if len(columns) < len(set(pairs)) or len(ends) < len(set(spans)):
        return None
    moved = {place: column for place, column in columns.items() if column != place[1]}
    return Moves({1: 1} | dict(zip(before.lines, now.lines, strict=True)), moved, ends)


def _size(facts: FileFacts) -> tuple[int, ...]:
    return len(facts.calls), len(facts.blocks), *(len(scope.binds) for scope in facts.scopes)


def _keeps_order(old: Sequence[Any], new: Sequence[Any]) -> bool:
    pairs = sorted(set(zip(old, new, strict=True)))
    return all(one[0] < other[0] and one[1] < other[1] for one, other in pairwise(pairs))


class _Parted:
    """A file's facts as lists: `shape` has all but the places, and the comments, which decide no verdict."""

    def __init__(self, facts: FileFacts, text: bytes) -> None:
        self._facts = facts
        self.shape: list[object] = [facts.stars]
        self.offsets: list[_Offset] = []
        self.lines: list[int] = []
        self.columns: list[tuple[int, int]] = []
        self.spans: list[tuple[int, int, int]] = []
        for index, block in enumerate(facts.blocks):
            self.offsets += (block.start, _OPENS, index), (block.end, _CLOSES, -index)
        names = self._walk([facts.scopes, facts.blocks, facts.calls])
        self.offsets += ((at, _STANDS, 0) for at in names)
        self.lines += map(Source(text).line, names)

    def _walk(self, waiting: list[Any]) -> list[int]:
        """Gives the offsets of the names."""
        shape, names = self.shape, []
        for each in waiting:
            shape.append(kind := type(each))
            if kind is Name:
                shape.append(each.id)
                names.append(each.at)
            elif kind is Attr:
                shape.append(each.name)
                waiting.append(each.of)
            elif kind is Const:
                shape.append(repr(each.value))
            elif kind is tuple or kind is list or kind is dict:
                shape.append(tuple(each) if kind is dict else len(each))
                waiting += each.values() if kind is dict else each
            elif isinstance(each, Struct):
                places = self._places(each)
                waiting += [getattr(each, name) for name in each.__struct_fields__ if name not in places]
            else:
                shape.append(each)
        return names

    def _places(self, fact: Struct) -> tuple[str, ...]:
        """Notes a fact's places, and names the fields that hold them."""
        if type(fact) is Call:
            self._at(fact.start, fact.end)
            self.lines += fact.line, fact.name_line, fact.end_line
            self.columns.append((fact.line, fact.column))
            if fact.name_line != fact.line:
                # A run that is a later link of a chain is placed at the start of its line.
                self.columns.append((fact.name_line, 1))
            return "start", "end", "line", "column", "end_line", "name_line"
        if type(fact) is Bind:
            # A definition takes effect where its body closes.
            body = self._facts.scopes[fact.value.scope].body if type(fact.value) is Defined else 0
            is_closing = body and fact.at == self._facts.blocks[body].end
            self.offsets.append((fact.at, _CLOSES, -body) if is_closing else (fact.at, _STANDS, 0))
            self.lines.append(fact.line)
            return "at", "line"
        if type(fact) is Exit:
            self._at(fact.at)
            self._if_given(fact.label)
            return "at", "line", "label"
        if type(fact) is Block:
            self._if_given(fact.test_end, fact.body_start)
            if fact.kind in _REPORTED and fact is not self._facts.blocks[0]:
                self.lines.append(fact.line)
                self.columns.append((fact.line, fact.column))
                self.spans.append((fact.line, fact.column, fact.end_line))
            return "start", "end", "line", "column", "end_line", "test_end", "body_start"
        if type(fact) is Scope:
            self._if_given(fact.last_wait)
            return ("last_wait",)
        return ()

    def _at(self, *offsets: int) -> None:
        self.offsets += [(at, _STANDS, 0) for at in offsets]

    def _if_given(self, *offsets: int) -> None:
        self.shape += [at > 0 for at in offsets]
        self._at(*(at for at in offsets if at > 0))
