"""Small questions about one expression."""

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Any

from ax_audit.syntax.facts import (
    Attr,
    Choice,
    Collected,
    Const,
    Each,
    Expr,
    FileFacts,
    Index,
    Items,
    Name,
    Op,
    Record,
    Result,
    Spread,
    Text,
    This,
)

_SELF = ("self", "cls")
# The methods of the languages' own collections that alter them.
ALTERING = {
    **dict.fromkeys(["append", "push", "add", "unshift", "insert", "appendleft", "put", "put_nowait", "set"], "add"),
    "setdefault": "add",
    **dict.fromkeys(["extend", "update", "assign"], "merge"),
    **dict.fromkeys(["pop", "popleft", "shift", "remove", "discard", "delete", "splice"], "remove"),
}
# Array methods that call their argument once for each element.
ITERATING = frozenset(["map", "forEach", "flatMap", "reduce", "filter", "some", "every", "find", "findIndex"])


def last_name(expr: Expr | None) -> str:
    return expr.name if type(expr) is Attr else expr.id if type(expr) is Name else ""


def is_this(expr: Expr | None) -> bool:
    return type(expr) is This or (type(expr) is Name and expr.id in _SELF)


def place_of(expr: Expr | None) -> tuple[str, tuple[str, ...]] | None:
    """The variable (`name`) or field of `this` (`.name`) that `expr` is a part of, and the members that lead to it."""
    members: tuple[str, ...] = ()
    while type(expr) is Attr or type(expr) is Index:
        if type(expr) is Attr and is_this(expr.of):
            return f".{expr.name}", members
        expr, members = expr.of, (last_name(expr), *members)
    return (expr.id, members) if type(expr) is Name else None


_CHILDREN: dict[type, Callable[[Any], Iterable[Expr]]] = {
    **dict.fromkeys((Attr, Spread, Each), lambda expr: (expr.of,)),
    Index: attrgetter("of", "key"),
    Text: attrgetter("parts"),
    Items: attrgetter("items"),
    Record: lambda expr: (*expr.fields.values(), *expr.rest),
    Choice: lambda expr: (*expr.options, expr.test) if expr.test else expr.options,
    Op: attrgetter("operands"),
    Collected: lambda expr: (expr.item,),
}


def children(expr: Expr) -> Iterable[Expr]:
    """The expressions directly inside one, which for a call's result is none."""
    inside = _CHILDREN.get(type(expr))
    return inside(expr) if inside else ()


def conjuncts(test: Expr) -> tuple[Expr, ...]:
    """`a` and `b`, for `a and b`."""
    return test.options if type(test) is Choice and test.is_and else (test,)


def walk(file: FileFacts, exprs: Iterable[Expr | None]) -> Iterator[Expr]:
    """Every part of the expressions, through calls but not into functions."""
    waiting = [expr for expr in exprs if expr is not None]
    while waiting:
        expr = waiting.pop()
        yield expr
        if type(expr) is Attr:
            waiting.append(expr.of)
        elif type(expr) is Result:
            call = file.calls[expr.call]
            waiting += (call.callee, *call.args, *call.keywords.values())
        elif inside := _CHILDREN.get(type(expr)):
            waiting += inside(expr)
            if type(expr) is Collected and (iterable := file.blocks[expr.loop].test):
                waiting.append(iterable)


def places_in(file: FileFacts, exprs: Iterable[Expr | None]) -> set[str]:
    """The variables and the fields of `this` that the expressions read."""
    return {
        last_name(part) if type(part) is Name else f".{last_name(part)}"
        for part in walk(file, exprs)
        if (type(part) is Name and part.id not in _SELF) or (type(part) is Attr and is_this(part.of))
    }


def labels_of(file: FileFacts, exprs: Iterable[Expr | None]) -> Iterator[str]:
    """The members, keys and strings in the expressions, which say what data means. A variable's name says nothing."""
    for part in walk(file, exprs):
        if type(part) is Attr:
            yield part.name
        elif type(part) is Const and isinstance(part.value, str):
            yield part.value
        elif type(part) is Record:
            yield from part.fields
        elif type(part) is Result:
            yield from file.calls[part.call].keywords


def words_of(file: FileFacts, exprs: Iterable[Expr | None]) -> list[str]:
    """The labels of the expressions, and their names too."""
    exprs = list(exprs)
    return [*labels_of(file, exprs), *(part.id for part in walk(file, exprs) if isinstance(part, Name))]


def spell(file: FileFacts, expr: Expr | None, depth: int = 8) -> str:
    """A short spelling of a callee or a variable, for messages."""
    match expr:
        case _ if not depth:
            return "..."
        case Name():
            return expr.id
        case This():
            return "super" if expr.of == "super" else "this"
        case Attr():
            return ".".join(filter(None, [spell(file, expr.of, depth - 1), expr.name]))
        case Index():
            return f"{spell(file, expr.of, depth - 1)}[...]"
        case Result():
            return f"{spell(file, file.calls[expr.call].callee, depth - 1)}()"
    return ""
