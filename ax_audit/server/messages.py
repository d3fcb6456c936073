"""What passes between the server and its analyst. Paths are absolute, and places are counted as the editor does."""

from dataclasses import dataclass, field
from typing import Literal

# A line, and a column in the editor's units, both from 0.
Position = tuple[int, int]


@dataclass(frozen=True)
class Request:
    """`buffers` has the text of every open file. An action is for the finding in `path` that has this fingerprint."""

    job: Literal["check", "suppress", "fix"]
    buffers: dict[str, str]
    encoding: str
    path: str = ""
    fingerprint: str = ""
    reason: str = ""
    is_only_typed: bool = False


@dataclass(frozen=True)
class Mark:
    """A finding, or with no `fingerprint` a file that was not read. `related` has paths, lines and notes."""

    start: Position
    end: Position
    result: Literal["fail", "warn", "unread"]
    code: str
    message: str
    fingerprint: str = ""
    related: tuple[tuple[str, int, str], ...] = ()


@dataclass(frozen=True)
class Change:
    """Replacements in one file, each of a start, an end and a text."""

    path: str
    edits: list[tuple[Position, Position, str]]
    is_new: bool = False


@dataclass
class Reply:
    """`errors` say why something was not done, and `notes` what to know about changes that were."""

    marks: dict[str, list[Mark]] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
