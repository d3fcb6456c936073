"""What a process that scans again and again holds between scans. Only the editor server's analyst has any."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

_Value = TypeVar("_Value")


class Superseded(BaseException):
    """Ends a scan whose answer nobody waits for. It is no `Exception`, so nothing takes it for a fault in one file."""


@dataclass
class Resident:
    """`buffers` has the editor's text of each open file, by absolute path. It stands in for what the disk has.

    `is_only_typed` says that nothing else has changed since the last scan.

    It holds one value for each slot of `kept`, and the cache's entries that this scan, the last, and the last that
    analysed anything used. So it does not grow with the edits. While `has_unsaved`, no entry goes to the disk.
    """

    buffers: dict[str, bytes] = field(default_factory=dict)
    has_unsaved: bool = False
    is_superseded: bool = False
    is_only_typed: bool = False
    has_analysed: bool = False
    kept: dict[Hashable, tuple[object, Any]] = field(default_factory=dict)
    discovered: dict[Hashable, Any] = field(default_factory=dict)
    _entries: dict[str, bytes] = field(default_factory=dict)
    _last: dict[str, bytes] = field(default_factory=dict)
    _older: dict[str, bytes] = field(default_factory=dict)

    def recall(self, key: str) -> bytes | None:
        return self._entries.get(key) or self._last.get(key) or self._older.get(key)

    def hold(self, key: str, data: bytes) -> None:
        self._entries[key] = data

    def age(self) -> None:
        """Call it after each scan that ran to its end."""
        if self.has_analysed:
            self._older = self._entries
        self._last, self._entries, self.has_analysed = self._entries, {}, False


current: Resident | None = None


def buffer(absolute: str) -> bytes | None:
    return current.buffers.get(absolute) if current else None


def last_discovered(key: Hashable) -> Any:
    return current.discovered.get(key) if current and current.is_only_typed else None


def keep_discovered(key: Hashable, project: object) -> None:
    if current:
        current.discovered[key] = project


def begin_analysis() -> None:
    if current:
        current.has_analysed = True


def give_way() -> None:
    """For long work to call often."""
    if current and current.is_superseded:
        raise Superseded


def kept(slot: Hashable, make: Callable[[], _Value], version: object = None) -> _Value:
    """What was made for a slot before, if that was for the same version."""
    if current is None:
        return make()
    if slot not in current.kept or current.kept[slot][0] != version:
        current.kept[slot] = version, make()
    value: _Value = current.kept[slot][1]
    return value
