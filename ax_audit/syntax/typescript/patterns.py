"""Assignment targets and destructuring."""

from tree_sitter import Node

from ax_audit.syntax.builder import MAX_DEPTH, Builder, How, field
from ax_audit.syntax.facts import Attr, Choice, Const, Expr, Index, Name, Op
from ax_audit.syntax.typescript.types import key_name

_PATTERNS = frozenset(
    {"object_pattern", "array_pattern", "rest_pattern", "assignment_pattern", "object_assignment_pattern"}
)


def assign(
    b: Builder, target: Node | None, value: Expr | None, at: int, line: int, how: How, type_: Expr | None = None
) -> None:
    if target is None:
        return
    if target.type not in _PATTERNS:
        place = b.expr(target)
        if isinstance(place, Name | Attr | Index):
            b.bind(place, value, at, line, how, type_)
    elif b.depth >= MAX_DEPTH:
        b.too_deep(target)
    else:
        b.depth += 1
        for part, piece in _pieces(b, target, value or Op("?")):
            assign(b, part, piece, at, line, how)
        b.depth -= 1


def _pieces(b: Builder, pattern: Node, value: Expr) -> list[tuple[Node | None, Expr]]:
    kind = pattern.type
    if kind == "rest_pattern":
        return [(b.first(pattern), value)]
    if kind == "object_pattern":
        return [_property(b, part, value) for part in b.parts(pattern)]
    if kind != "array_pattern":
        return [(field(pattern, "left"), Choice((value, b.expr(field(pattern, "right")))))]
    pieces: list[tuple[Node | None, Expr]] = []
    position = 0
    for part in pattern.children:
        if part.type == ",":
            position += 1
        elif part.is_named and not part.is_extra:
            pieces.append((part, value if part.type == "rest_pattern" else Index(value, Const(position))))
    return pieces


def _property(b: Builder, part: Node, value: Expr) -> tuple[Node | None, Expr]:
    if part.type == "rest_pattern":
        return part, value
    if part.type != "pair_pattern":
        return part, Attr(value, b.word(field(part, "left") or part))
    key = field(part, "key")
    name = key_name(b, key)
    return field(part, "value"), Attr(value, name) if name else Index(value, b.expr(key))
