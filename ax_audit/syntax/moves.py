"""Whether two versions of a file have the same facts but for their places, and where each place has moved to.

The analysis uses offsets and lines only to order things, or to see what lies inside what. So it cannot tell two
versions apart whose places are in the same order, with the same ties.
"""

from itertools import pairwise
from typing import Any

from msgspec import Struct

from ax_audit.syntax.facts import Attr, Bind, Block, Call, Const, Exit, FileFacts, Name, Scope
from ax_audit.syntax.source import Source

_OFFSETS: dict[type, tuple[str, ...]] = {
    Call: ("start", "end"),
    Bind: ("at",),
    Exit: ("at", "label"),
    Block: ("start", "end", "test_end", "body_start"),
    Scope: ("last_wait",),
}
_OPTIONAL = ("label", "test_end", "body_start", "last_wait")
_LINES = ("line", "name_line", "end_line")
_Place = tuple[int, int]


class Moves(Struct, array_like=True):
    """By old places. `columns` has only those that have changed."""

    lines: dict[int, int]
    columns: dict[_Place, int]


def moves_between(old: FileFacts, old_text: bytes, new: FileFacts, new_text: bytes) -> Moves | None:
    if old.fault or new.fault or _size(old) != _size(new):
        return None
    before, now = _Parted(old, old_text), _Parted(new, new_text)
    is_alike = before.shape == now.shape and _keeps_order(before.offsets, now.offsets)
    if not is_alike or not _keeps_order(before.lines, now.lines):
        return None
    pairs = {(place, column) for place, (_, column) in zip(before.starts, now.starts, strict=True)}
    if len(dict(pairs)) < len(pairs):
        return None
    columns = {place: column for place, column in pairs if column != place[1]}
    return Moves({1: 1} | dict(zip(before.lines, now.lines, strict=True)), columns)


def _size(facts: FileFacts) -> tuple[int, ...]:
    return len(facts.calls), len(facts.blocks), *(len(scope.binds) for scope in facts.scopes)


def _keeps_order(old: list[int], new: list[int]) -> bool:
    pairs = sorted(set(zip(old, new, strict=True)))
    return all(one[0] < other[0] and one[1] < other[1] for one, other in pairwise(pairs))


class _Parted:
    """A file's facts as lists. `shape` has all but the places, and but the comments, which decide no verdict.

    `starts` has the line and column of each place where a run could start.
    """

    def __init__(self, facts: FileFacts, text: bytes) -> None:
        self.shape: list[object] = [facts.stars]
        self.offsets: list[int] = []
        self.lines: list[int] = []
        self.starts: list[_Place] = []
        shape, names = self.shape, []
        waiting: list[Any] = [facts.scopes, facts.blocks, facts.calls]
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
                waiting += self._without_places(each)
            else:
                shape.append(each)
        self.offsets += names
        self.lines += map(Source(text).line, names)

    def _without_places(self, fact: Any) -> list[object]:
        offsets, others = _OFFSETS.get(type(fact), ()), []
        # Nothing reports the lines of a block that no run can be.
        has_lines = type(fact) is not Block or fact.kind in ("for", "while") or (fact.kind == "body" and fact.scope)
        for name in fact.__struct_fields__:
            value = getattr(fact, name)
            if name in offsets:
                is_given = value > 0 or name not in _OPTIONAL
                self.offsets += [value] if is_given else ()
                others.append(is_given)
            elif name in _LINES:
                self.lines += [value] if has_lines else ()
            elif name == "column":
                self.starts += [(fact.line, value)] if has_lines else ()
            else:
                others.append(value)
        if type(fact) is Call and fact.name_line != fact.line:
            # A run that is a later link of a chain is placed at the start of its line.
            self.starts.append((fact.name_line, 1))
        return others
