"""Python expressions, annotations and assignment targets."""

import tree_sitter_python
from tree_sitter import Language, Node, Parser, Range

from ax_audit.syntax import common
from ax_audit.syntax.builder import MAX_DEPTH, Builder, Expression, How, field
from ax_audit.syntax.facts import (
    Attr,
    Choice,
    Collected,
    Const,
    Each,
    Expr,
    Index,
    Items,
    Name,
    Op,
    Record,
    Spread,
    Text,
    This,
)
from ax_audit.syntax.source import MAX_STRING

LANGUAGE = Language(tree_sitter_python.language())
_CALL, _ATTRIBUTE, _KEYWORD, _ARGUMENTS = (
    LANGUAGE.id_for_node_kind(kind, True) for kind in ("call", "attribute", "keyword_argument", "argument_list")
)
_SEQUENCES = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})


def attribute(b: Builder, node: Node) -> Expr:
    return Attr(b.expr(node.child(0)), b.word(field(node, "attribute")))


def _slice(b: Builder, node: Node) -> Expr:
    is_head = node.child_count == 2 and node.children[0].type == ":" and node.children[1].is_named
    return Op("slice", (Const(0), *b.exprs(node)) if is_head else b.exprs(node))


def subscript(b: Builder, node: Node) -> Expr:
    of, *keys = b.exprs(node)
    return common.subscripted(of, keys[0] if len(keys) == 1 else Items(tuple(keys)))


def call(b: Builder, node: Node) -> Expr:
    """`a.b().c().d()` is walked in a loop, so that a fluent chain does not count as nesting."""
    chain = []
    function = node.child(0) or node
    while function.kind_id == _ATTRIBUTE:
        chain.append((node, function))
        node = function.child(0) or function
        if node.kind_id != _CALL:
            value = b.expr(node)
            break
        function = node.child(0) or node
    else:
        value = b.expr(function)
        if type(value) is Name and value.id == "super":
            b.expr(field(node, "arguments"))
            value = This("super")
        else:
            value = _called(b, value, node, function)
    for node, function in reversed(chain):
        value = _called(b, Attr(value, b.word(field(function, "attribute"))), node, function)
    return value


def _called(b: Builder, callee: Expr, node: Node, function: Node) -> Expr:
    args: list[Expr] = []
    keywords: dict[str, Expr] = {}
    arguments = field(node, "arguments")
    if arguments is None or arguments.kind_id != _ARGUMENTS:
        args.append(b.expr(arguments))
    elif arguments.named_child_count:
        for argument in arguments.named_children:
            kind = argument.kind_id
            if kind == _KEYWORD:
                key = b.word(argument.child(0))
                keywords[key] = b.christen(b.expr(field(argument, "value")), key)
            elif kind not in b.grammar.trivia:
                args.append(b.expr(argument))
    return b.call(callee, args, keywords, node, function.end_byte)


def string(b: Builder, node: Node) -> Expr:
    start, end, text = node.start_byte, node.end_byte, b.text
    if text[start] in b"\"'" and text[start + 1 : start + 2] not in b"\"'":
        return Const(b.string(start + 1, end - 1))
    opening, *pieces = node.children
    prefix = text[start : opening.end_byte].lower()
    raw = b"r" in prefix
    if b"f" not in prefix and b"t" not in prefix:
        return Const(b.string(opening.end_byte, pieces[-1].start_byte if pieces else end, raw))
    parts: list[Expr] = []
    for piece in pieces:
        if piece.type == "string_content":
            parts.append(Const(b.string(piece.start_byte, piece.end_byte, raw).replace("{{", "{").replace("}}", "}")))
        elif piece.type == "interpolation":
            parts.append(b.expr(field(piece, "expression")))
            b.optional(field(piece, "format_specifier"))
    return Text(tuple(parts))


def concatenated(b: Builder, node: Node) -> Expr:
    pieces = b.exprs(node)
    literals = [str(piece.value) for piece in pieces if type(piece) is Const]
    if len(literals) == len(pieces):
        return Const("".join(literals)[:MAX_STRING])
    return Text(tuple(part for piece in pieces for part in (piece.parts if type(piece) is Text else (piece,))))


def dictionary(b: Builder, node: Node) -> Expr:
    if b.is_bulk_data(node.start_byte, node.end_byte):
        return Op("?")
    fields: dict[str, Expr] = {}
    rest: list[Expr] = []
    for entry in b.parts(node):
        if entry.type != "pair":
            rest.append(b.expr(entry))
            continue
        key, value = b.expr(entry.child(0)), b.expr(field(entry, "value"))
        if type(key) is Const:
            fields[str(key.value)] = b.christen(value, str(key.value))
        else:
            rest.append(value)
    return Record(fields, tuple(rest))


def comparison(b: Builder, node: Node) -> Expr:
    symbols = {operator.type for operator in node.children_by_field_name("operators")}
    return Op(common.spelling(symbols.pop()) if len(symbols) == 1 else "?", b.exprs(node))


def conditional(b: Builder, node: Node) -> Expr:
    parts = b.parts(node)
    if len(parts) != 3:
        return Choice(b.exprs(node))
    test = b.expr(parts[1])
    return Choice(b.options(test, parts[0], parts[2]), test)


def comprehension(b: Builder, node: Node) -> Expr:
    start, end, outside, depth, loop = node.start_byte, node.end_byte, b.block, b.depth, -1
    for clause in b.parts(node)[1:]:
        b.depth += 1
        if b.depth > MAX_DEPTH:
            b.too_deep(clause)
            break
        if clause.type == "for_in_clause":
            over = b.expr(field(clause, "right"))
            block = b.enter("for", clause.start_byte, end, over)
            block.start, block.header = start, b.header(clause, clause.start_byte, clause.end_byte)
            block.is_async = block.header.startswith("async")
            loop = b.block if loop < 0 else loop
            assign(b, field(clause, "left"), Each(over), start, block.line, "loop")
        elif clause.type == "if_clause":
            test = b.expr(b.first(clause))
            b.enter("if", start, end, test, len(b.blocks))
    b.depth = depth
    item = b.expr(field(node, "body"))
    b.block = outside
    return Collected(item, loop) if loop >= 0 else Op("?", (item,))


def pair(b: Builder, node: Node) -> Expr:
    """The item of a dict comprehension, which is like a computed key: its value counts."""
    b.expr(field(node, "key"))
    return b.expr(field(node, "value"))


def walrus(b: Builder, node: Node) -> Expr:
    value = b.expr(field(node, "value"))
    b.bind(b.expr(field(node, "name")), value, node.end_byte, b.line(node.start_byte))
    return value


def assign(b: Builder, target: Node | None, value: Expr, at: int, line: int, how: How = "assign") -> None:
    if target is None:
        return
    if target.type not in _SEQUENCES:
        place = b.expr(target)
        place = place.of if type(place) is Spread else place
        if isinstance(place, Name | Attr | Index):
            b.bind(place, value, at, line, how)
        return
    if b.depth >= MAX_DEPTH:
        b.too_deep(target)
        return
    b.depth += 1
    elements, offset = b.parts(target), 0
    # `(x) = v`
    is_grouping = target.type == "tuple_pattern" and target.child_count == 3
    for position, element in enumerate(elements):
        if element.type.startswith("list_splat"):
            offset = len(elements)
            assign(b, element, value, at, line, how)
        else:
            assign(b, element, value if is_grouping else Index(value, Const(position - offset)), at, line, how)
    b.depth -= 1


def annotation(b: Builder, node: Node | None) -> Expr | None:
    if node is None:
        return None
    return b.nested(_type, node)


def _type(b: Builder, node: Node) -> Expr:
    kind = node.type
    if kind == "type":
        node = b.first(node) or node
        kind = node.type
    if kind in ("generic_type", "subscript"):
        first, *keys = b.parts(node)
        of = b.expr(first)
        keys = b.parts(keys[-1]) if kind == "generic_type" else keys
        last_name = of.id if type(of) is Name else of.name if type(of) is Attr else ""
        # The strings in `Literal["a"]` and `Annotated[T, "a"]` are values.
        types = {"Literal": 0, "Annotated": 1}.get(last_name, len(keys))
        found = [b.nested(_type, key) if position < types else b.expr(key) for position, key in enumerate(keys)]
        return Index(of, found[0] if len(found) == 1 else Items(tuple(found)))
    if kind == "union_type" or (kind == "binary_operator" and b.word(field(node, "operator")) == "|"):
        members: list[Expr] = []
        for member in [b.nested(_type, part) for part in b.parts(node)]:
            members.extend(member.operands if type(member) is Op and member.op == "|" else (member,))
        return Op("|", tuple(members))
    if kind == "member_type":
        return Attr(b.nested(_type, b.first(node)), b.word(node.children[-1]))
    if kind in ("list", "parenthesized_expression"):
        found = [b.nested(_type, part) for part in b.parts(node)]
        return Items(tuple(found)) if kind == "list" or not found else found[0]
    return _quoted(b, node) if kind == "string" else b.expr(node)


def _quoted(b: Builder, node: Node) -> Expr:
    content = node.children[1] if node.child_count == 3 else None
    if content is None or b"(" in b.text[content.start_byte : content.end_byte]:
        return Op("?")
    only = Range((0, 0), (0, 1), content.start_byte, content.end_byte)
    root = Parser(LANGUAGE, included_ranges=[only]).parse(b.text).root_node
    statement = b.first(root)
    if root.has_error or statement is None or statement.type != "expression_statement":
        return Op("?")
    return b.nested(_type, b.first(statement))


EXPRESSIONS: dict[str, Expression] = {
    "attribute": attribute,
    "subscript": subscript,
    "call": call,
    "string": string,
    "concatenated_string": concatenated,
    "integer float": common.numeral,
    "true": lambda b, node: Const(True),
    "false": lambda b, node: Const(False),
    "none": lambda b, node: Const(None),
    "list tuple set expression_list pattern_list": common.items,
    "dictionary": dictionary,
    "pair": pair,
    "list_splat dictionary_splat list_splat_pattern": common.spread,
    "await": common.awaited,
    "parenthesized_expression type as_pattern_target": common.inner,
    "binary_operator boolean_operator": common.binary,
    "comparison_operator": comparison,
    "not_operator": lambda b, node: Op("not", b.exprs(node)),
    "unary_operator": lambda b, node: common.signed(b.word(node.child(0)), b.expr(field(node, "argument"))),
    "slice": _slice,
    "conditional_expression": conditional,
    "list_comprehension set_comprehension dictionary_comprehension generator_expression": comprehension,
    "named_expression": walrus,
    "yield": common.yielded,
}
