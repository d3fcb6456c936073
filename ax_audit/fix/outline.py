"""What a file does with its variables, in records that are the same for both languages.

Offsets count characters of the text with LF line ends.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

COMPUTED = "[]"
How = Literal["read", "call", "bind", "update", "assign", "change"]


class Unfit(Exception):
    """Why a finding is left as it is. `cause` is the same for every finding of its sort, and `detail` has the names."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(cause, detail)
        self.cause, self.detail = cause, detail


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(eq=False)
class Variable:
    name: str
    kind: Literal["parameter", "variable", "import", "definition"]
    scope: Scope
    at: int
    function: Function | None = None
    annotation: str = ""


@dataclass(eq=False)
class Scope:
    span: Span
    parent: Scope | None
    function: Function
    is_class: bool = False
    names: dict[str, Variable] = field(default_factory=dict)
    outer: set[str] = field(default_factory=set)

    def find(self, name: str) -> Variable | None:
        scope: Scope | None = self
        while scope:
            if name in scope.names and (scope is self or not scope.is_class):
                return scope.names[name]
            scope = scope.parent
        return None


@dataclass(eq=False)
class Use:
    """One mention of `name.field["key"][computed]`, whose parts are `path`.

    read, call   the path is read, or called with `arguments`; a call's span takes them in
    bind         the name is given `value`, which may be the same object as one of `aliases`
    update       `name += value` and its like
    assign       a part of the object is given `value`
    change       a part of the object is updated or deleted

    A path that starts at no variable, as in `load().save()`, has an empty name. `receiver` is what a call is made on.
    """

    how: How
    path: tuple[str, ...]
    span: Span
    scope: Scope
    value: Span | None = None
    aliases: tuple[str, ...] = ()
    receiver: Span | None = None
    arguments: tuple[Span, ...] = ()
    awaited: bool = False

    @property
    def variable(self) -> Variable | None:
        return self.scope.find(self.path[0])


@dataclass(eq=False)
class Statement:
    """`follows` is set where the statement is a body with no braces, to the end of the header before it."""

    span: Span
    follows: int | None = None


@dataclass(eq=False)
class Jump:
    """`target` is the loop or labelled statement that a `break` or `continue` acts on."""

    kind: Literal["break", "continue", "return", "raise"]
    statement: Statement
    function: Function
    target: Span | None = None


@dataclass(eq=False)
class Loop:
    """`header` is all that decides the passes, and `collection` what is left of it without `enumerate` and its like.

    `opens` is the end of the `:`, `{` or `)` before the body, and `statements` spans the body's statements.
    `is_plain` says that evaluating the collection twice is harmless.
    """

    statement: Statement
    scope: Scope
    keyword: int
    header: Span
    opens: int
    statements: Span
    targets: list[Use] = field(default_factory=list)
    collection: Span | None = None
    is_plain: bool = True
    closes: int | None = None
    otherwise: Span | None = None
    counts: bool = False
    obstacle: str = ""


@dataclass(eq=False)
class Function:
    """A function, or the module. `receiver` is its name for the instance, and `siblings` the methods of its class."""

    name: str
    span: Span
    parent: Function | None = None
    is_async: bool = False
    returns: str = ""
    receiver: str = ""
    siblings: dict[str, Function] = field(default_factory=dict)


class Import(NamedTuple):
    """`leads` is true for a top-level import above the file's own code."""

    module: str
    span: Span
    leads: bool = False
    names: tuple[str, ...] = ()


@dataclass
class Outline:
    """`tests` are conditions, `fences` the `with` and `try` statements that have work to do on the way out."""

    text: str
    is_python: bool
    module: Function
    uses: list[Use] = field(default_factory=list)
    jumps: list[Jump] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    tests: list[Span] = field(default_factory=list)
    handlers: list[Span] = field(default_factory=list)
    fences: list[Span] = field(default_factory=list)
    awaits: list[Span] = field(default_factory=list)
    yields: list[tuple[Span, Function]] = field(default_factory=list)
    code_start: int = 0

    def source(self, span: Span | None) -> str:
        return self.text[span.start : span.end] if span else ""

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def within(self, span: Span | None) -> list[Use]:
        return [use for use in self.uses if span.holds(use.span)] if span else []


def inside(spans: Sequence[Span], use: Use) -> bool:
    return any(span.holds(use.span) for span in spans)


def spell(path: Sequence[str]) -> str:
    return "".join(part if part.startswith("[") else f".{part}" for part in path).lstrip(".").replace(COMPUTED, "[...]")


def enclosing(function: Function | None) -> Iterator[Function]:
    while function:
        yield function
        function = function.parent
