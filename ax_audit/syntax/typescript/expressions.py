"""TypeScript expressions and JSX."""

from tree_sitter import Node

from ax_audit.syntax import common
from ax_audit.syntax.builder import Builder, Expression, field
from ax_audit.syntax.facts import Attr, Choice, Const, Defined, Expr, Index, Name, Op, Record, Text, This
from ax_audit.syntax.typescript import definitions, modules
from ax_audit.syntax.typescript.patterns import assign
from ax_audit.syntax.typescript.types import key_name

_OPERATIONS = frozenset({"await_expression", "unary_expression", "binary_expression", "update_expression"})


def member(b: Builder, node: Node) -> Expr:
    return _member_of(b, b.expr(node.child(0)), node)


def _member_of(b: Builder, of: Expr, node: Node) -> Expr:
    name = b.word(field(node, "property"))
    return Name(name, node.start_byte) if modules.is_exports(of) else Attr(of, name)


def subscript(b: Builder, node: Node) -> Expr:
    return common.subscripted(b.expr(field(node, "object")), b.expr(field(node, "index")))


def call(b: Builder, node: Node) -> Expr:
    """`a.b().c().d()` is walked in a loop, so that a fluent chain does not count as nesting."""
    chain = []
    function = node.child(0) or node
    while function.type == "member_expression":
        chain.append((node, function))
        node = function.child(0) or function
        if node.type != "call_expression":
            value = b.expr(node)
            break
        function = node.child(0) or node
    else:
        # In `await f<T>(x)` and `!f<T>(x)` the grammar puts the operator inside the callee.
        b.misread |= function.type in _OPERATIONS
        value = b.expr(function)
        value = _called(b, Attr(value, "__init__") if function.type == "super" else value, node, function)
    for node, function in reversed(chain):
        value = _called(b, _member_of(b, value, function), node, function)
    return value


def _called(b: Builder, callee: Expr, node: Node, function: Node) -> Expr:
    if types := field(node, "type_arguments"):
        b.type_arguments.append((types.start_byte, types.end_byte))
    name = callee.id if type(callee) is Name else callee.name if type(callee) is Attr else ""
    arguments = field(node, "arguments")
    if name == "__awaiter" and (parts := b.parts(arguments)):
        # An async function compiled for an old target: `__awaiter(this, _, _, function* () { yield step(); })`.
        b.awaiters.add(len(b.scopes))
        body = b.expr(parts[-1])
        return b.call(body if type(body) is Defined else callee, (), {}, node, function.end_byte)
    args = b.exprs(arguments) if arguments is not None and arguments.type == "arguments" else (b.expr(arguments),)
    if name in modules.HELPERS and (value := modules.helper_call(b, name, callee, args, node)):
        return value
    return b.call(callee, args, {}, node, function.end_byte)


def new(b: Builder, node: Node) -> Expr:
    constructor, arguments = field(node, "constructor"), field(node, "arguments")
    callee = b.expr(constructor)
    return b.call(callee, b.exprs(arguments) if arguments else (), {}, node, (constructor or node).end_byte, "new")


def template(b: Builder, node: Node) -> Expr:
    parts: list[Expr] = []
    at, end = node.start_byte + 1, node.end_byte - 1
    for piece in node.named_children:
        if piece.type == "template_substitution":
            if at < piece.start_byte:
                parts.append(Const(b.string(at, piece.start_byte)))
            parts.append(b.expr(b.first(piece)))
            at = piece.end_byte
    if not parts:
        return Const(b.string(at, end))
    return Text((*parts, Const(b.string(at, end))) if at < end else tuple(parts))


def record(b: Builder, node: Node) -> Expr:
    if b.is_bulk_data(node.start_byte, node.end_byte):
        return Op("?")
    fields: dict[str, Expr] = {}
    rest: list[Expr] = []
    for entry in b.parts(node):
        kind, name = entry.type, ""
        if kind == "pair":
            key = entry.child(0)
            name = key_name(b, key)
            if not name:
                b.expr(key)
            value = b.christen(b.expr(field(entry, "value")), name)
        elif kind == "method_definition":
            name = key_name(b, field(entry, "name"))
            value = definitions.function(b, entry, name)
        else:
            value = b.expr(entry)
            name = value.id if type(value) is Name else ""
        if name:
            fields[name] = value
        else:
            rest.append(value)
    return Record(fields, tuple(rest))


def binary(b: Builder, node: Node) -> Expr:
    # The grammar takes sql<Row>`...` for two comparisons.
    end = node.end_byte
    if b.text[end - 1 : end] == b"`" and (right := field(node, "right")) and b.text[right.start_byte - 1] == ord(">"):
        b.misread = True
    return common.binary(b, node)


def unary(b: Builder, node: Node) -> Expr:
    symbol, operand = b.word(node.child(0)), b.expr(field(node, "argument"))
    if symbol == "void":
        b.drop(operand)
        return Const(None)
    return common.signed({"!": "not", "typeof": "?", "delete": "?"}.get(symbol, symbol), operand)


def ternary(b: Builder, node: Node) -> Expr:
    test = b.expr(field(node, "condition"))
    return Choice(b.options(test, field(node, "consequence"), field(node, "alternative")), test)


def last(b: Builder, node: Node) -> Expr:
    """`(a, b)`"""
    return b.exprs(node)[-1]


def assignment(b: Builder, node: Node) -> Expr:
    """`a = b = value` is walked in a loop: a compiler chains one assignment for each export."""
    at, targets = node.end_byte, []
    right: Node | None = node
    while right is not None and right.type == "assignment_expression":
        targets.append(field(right, "left") or right.children[0])
        right = field(right, "right")
    value = b.expr(right)
    for target in targets:
        written = b.word(target) if b.text.startswith((b"exports.", b"module.exports"), target.start_byte) else ""
        exported = written.removeprefix("module.").removeprefix("exports.")
        if written == "module.exports":
            modules.export_all(b, value, node)
        elif exported.replace("$", "_").isidentifier():
            modules.export_value(b, exported, value, node)
        else:
            is_using = node.children[0].type == "using"
            assign(b, target, value, at, b.line(target.start_byte), "declare" if is_using else "assign")
    return value


def update(b: Builder, node: Node) -> Expr:
    """`a += b`, `a ??= b` and `a++`."""
    symbol = b.word(field(node, "operator"))[:-1]
    target = b.expr(field(node, "left") or field(node, "argument"))
    right, at, line = field(node, "right"), node.end_byte, b.line(node.start_byte)
    if right and symbol in ("??", "||", "&&") and isinstance(target, Name | Attr | Index):
        block = b.enter("if", right.start_byte, at, target if symbol == "&&" else Op("not", (target,)), len(b.blocks))
        b.bind(target, operand := b.expr(right), at, line)
        b.block = block.parent
        return Choice((target, operand), None, symbol == "&&")
    operand = b.optional(right) or Const(1)
    if isinstance(target, Name | Attr | Index):
        b.bind(target, Op(common.spelling(symbol), (target, operand)), at, line, "update")
    return target


def yielded(b: Builder, node: Node) -> Expr:
    return common.awaited(b, node) if b.blocks[b.block].scope in b.awaiters else common.yielded(b, node)


def element(b: Builder, node: Node) -> Expr:
    tag = field(node, "open_tag") or node
    args: list[Expr] = []
    keywords: dict[str, Expr] = {}
    for attribute in tag.children_by_field_name("attribute"):
        if attribute.type == "jsx_expression":
            args.append(b.expr(attribute))
        elif attribute.child_count > 1 and (value := attribute.children[-1]).type != "string":
            name = b.word(attribute.child(0))
            keywords[name] = b.christen(b.expr(value), name)
    children = [
        b.expr(child)
        for child in (node.named_children if tag is not node else ())
        if child.type in ("jsx_expression", "jsx_element", "jsx_self_closing_element")
    ]
    if not args and not keywords:
        return Op("?", tuple(child for child in children if type(child) is not Op or child.operands))
    callee = field(tag, "name")
    return b.call(b.expr(callee), args, keywords, node, (callee or tag).end_byte, "jsx")


EXPRESSIONS: dict[str, Expression] = {
    "shorthand_property_identifier shorthand_property_identifier_pattern import": common.name,
    "member_expression nested_identifier": member,
    "subscript_expression": subscript,
    "call_expression": call,
    "new_expression": new,
    "string": lambda b, node: Const(b.string(node.start_byte + 1, node.end_byte - 1)),
    "template_string": template,
    "number": common.numeral,
    "true": lambda b, node: Const(True),
    "false": lambda b, node: Const(False),
    "null undefined": lambda b, node: Const(None),
    "this": lambda b, node: This(b.this),
    "super": lambda b, node: This("super"),
    "regex type_arguments type_annotation": common.opaque,
    "array": common.items,
    "object": record,
    "spread_element": common.spread,
    "await_expression": common.awaited,
    "parenthesized_expression non_null_expression as_expression satisfies_expression": common.inner,
    "instantiation_expression jsx_expression computed_property_name decorator": common.inner,
    "sequence_expression type_assertion": last,
    "binary_expression": binary,
    "unary_expression": unary,
    "ternary_expression": ternary,
    "assignment_expression": assignment,
    "augmented_assignment_expression update_expression": update,
    "yield_expression": yielded,
    "arrow_function function_expression generator_function": definitions.function_value,
    "class": definitions.class_,
    "jsx_element jsx_self_closing_element": element,
}
