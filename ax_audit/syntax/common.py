"""Handlers for the shapes that both grammars share."""

from tree_sitter import Node

from ax_audit.syntax.builder import Builder, field
from ax_audit.syntax.facts import Attr, Choice, Const, Each, Expr, Imported, Index, Items, Name, Op, Result, Spread
from ax_audit.syntax.source import number

_ANDS = frozenset({"and", "&&"})
_CHOICES = _ANDS | {"or", "||", "??"}
_SPELLING = {"===": "==", "!==": "!=", "is": "==", "is not": "!=", "<>": "!=", "instanceof": "?", ">>>": "?"}
_MAX_OPERATOR_CHANGES = 16


def skip(b: Builder, node: Node) -> None:
    """A statement that says nothing."""


def opaque(b: Builder, node: Node) -> Expr:
    return Op("?")


def name(b: Builder, node: Node) -> Expr:
    return Name(b.word(node), node.start_byte)


def inner(b: Builder, node: Node) -> Expr:
    """A wrapper that leaves no trace."""
    return b.expr(b.first(node))


def awaited(b: Builder, node: Node) -> Expr:
    value = inner(b, node)
    if type(value) is Result:
        b.calls[value.call].use = "awaited"
    elif type(value) is not Imported:
        b.scope.last_wait = node.end_byte
    return value


def spread(b: Builder, node: Node) -> Expr:
    return Spread(b.expr(b.first(node)))


def items(b: Builder, node: Node) -> Expr:
    return Op("?") if b.is_bulk_data(node.start_byte, node.end_byte) else Items(b.exprs(node))


def numeral(b: Builder, node: Node) -> Expr:
    value = number(b.word(node))
    return Op("?") if value is None else Const(value)


def signed(symbol: str, operand: Expr) -> Expr:
    if symbol == "-" and type(operand) is Const and isinstance(operand.value, int | float):
        return Const(-operand.value)
    return Op(symbol, (operand,))


def subscripted(of: Expr, key: Expr) -> Expr:
    return Attr(of, key.value) if type(key) is Const and type(key.value) is str else Index(of, key)


def spelling(symbol: str) -> str:
    return _SPELLING.get(symbol, symbol)


def yielded(b: Builder, node: Node) -> Expr:
    value = b.optional(b.first(node))
    if value is not None and any(child.type in ("from", "*") for child in node.children):
        value = Each(value)
    b.exit("yield", value, node)
    return Op("?")


def binary(b: Builder, node: Node) -> Expr:
    """`a + b + c` leans left, so its spine is walked in a loop, however long it is."""
    kind, spine = node.kind_id, []
    left: Node | None = node
    while left is not None and left.kind_id == kind:
        spine.append((b.word(field(left, "operator")), field(left, "right")))
        left = field(left, "left")
    symbol, operands, changes = spine[-1][0], [b.expr(left)], 0
    for operator, right in reversed(spine):
        if operator != symbol:
            changes += 1
            if changes <= _MAX_OPERATOR_CHANGES:
                symbol, operands = operator, [_operation(symbol, operands)]
            else:
                symbol = "?"
        operands.append(_lazy_operand(b, right, symbol, operands) if symbol in _CHOICES else b.expr(right))
    return _operation(symbol, operands)


def _lazy_operand(b: Builder, node: Node | None, symbol: str, earlier: list[Expr]) -> Expr:
    """`load(item) or ask(item)`: the call is made only if the operands before it leave the answer open."""
    if node is None or len(earlier) > _MAX_OPERATOR_CHANGES or b.text.find(b"(", node.start_byte, node.end_byte) < 0:
        return b.expr(node)
    before = earlier[0] if len(earlier) == 1 else _operation(symbol, earlier)
    return b.options(before if symbol in _ANDS else Op("not", (before,)), node, None)[0]


def _operation(symbol: str, operands: list[Expr]) -> Expr:
    return (
        Choice(tuple(operands), None, symbol in _ANDS) if symbol in _CHOICES else Op(spelling(symbol), tuple(operands))
    )


def says_not_implemented(b: Builder, statement: Node) -> bool:
    written = b.text[statement.start_byte : statement.end_byte].lower()
    return any(words in written for words in (b"notimplemented", b"not implemented", b"unimplemented"))
