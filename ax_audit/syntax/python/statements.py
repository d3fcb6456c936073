"""Python statements, and the grammar that ties the handlers together."""

from tree_sitter import Node

from ax_audit.syntax import common
from ax_audit.syntax.builder import Builder, Grammar, How, Statement, field
from ax_audit.syntax.facts import Attr, Const, Each, Expr, Index, Items, Name, Op
from ax_audit.syntax.python import definitions
from ax_audit.syntax.python.expressions import EXPRESSIONS, LANGUAGE, annotation, assign

_STRING, _ASSIGNMENT = (LANGUAGE.id_for_node_kind(kind, True) for kind in ("string", "assignment"))


def expression_statement(b: Builder, node: Node) -> None:
    for part in node.named_children:
        kind = part.kind_id
        if kind == _ASSIGNMENT:
            assignment(b, part)
        elif kind != _STRING or b.text[part.start_byte] not in b"\"'":
            b.statement(part)


def assignment(b: Builder, node: Node) -> None:
    at, line = node.end_byte, b.line(node.start_byte)
    type_ = annotation(b, field(node, "type"))
    targets, right = [node.child(0)], field(node, "right")
    while right is not None and right.kind_id == _ASSIGNMENT:
        targets.append(right.child(0))
        right = field(right, "right")
    value = b.optional(right)
    how: How = "declare" if b.scope.kind == "class" else "assign"
    for target in targets:
        if value is None or type_ is not None:
            place = b.expr(target)
            if isinstance(place, Name | Attr | Index):
                b.bind(place, value, at, line, how, type_)
        else:
            assign(b, target, value, at, line, how)
    b.drop_if_unused(node.start_byte)


def augmented(b: Builder, node: Node) -> None:
    target = b.expr(field(node, "left"))
    value = Op(b.word(field(node, "operator"))[:-1], (target, b.expr(field(node, "right"))))
    if isinstance(target, Name | Attr | Index):
        b.bind(target, value, node.end_byte, b.line(node.start_byte), "update")


def type_alias(b: Builder, node: Node) -> None:
    left, right = field(node, "left"), field(node, "right")
    name = b.word(left).partition("[")[0].strip()
    if name.isidentifier():
        b.define(name, annotation(b, right) or Op("?"), node)
        return
    # The grammar takes `type(x).count = 1` for an alias.
    value, target = b.expr(right), b.expr(left)
    if type(target) is Attr:
        b.bind(Attr(Op("?", (target.of,)), target.name), value, node.end_byte, b.line(node.start_byte))


def if_(b: Builder, node: Node) -> None:
    group = -1
    for clause in (node, *node.children_by_field_name("alternative")):
        test = b.optional(field(clause, "condition"))
        group = b.arm("if", field(clause, "consequence") or field(clause, "body") or clause.children[0], test, group)


def loop(b: Builder, node: Node) -> None:
    start, body, is_for = node.start_byte, field(node, "body"), node.type == "for_statement"
    end = (body or node).end_byte
    if is_for:
        over = b.expr(field(node, "right"))
        block = b.enter("for", start, end, over)
        block.is_async, block.leaks = b.text.startswith(b"async", start), True
        assign(b, field(node, "left"), Each(over), start, block.line, "loop")
    else:
        block = b.enter("while", start, end)
        block.test = b.expr(field(node, "condition"))
        block.test_end = block.body_start = (field(node, "condition") or node).end_byte
    block.header = b.header(node, start, (field(node, "right" if is_for else "condition") or node).end_byte)
    b.statements(body)
    b.block = block.parent
    if (otherwise := field(node, "alternative")) and (body := field(otherwise, "body")):
        b.arm("if", body, Op("?"))


def try_(b: Builder, node: Node) -> None:
    outside = b.block
    group = b.arm("try", field(node, "body") or node.children[0])
    for clause in node.named_children:
        if clause.type not in ("except_clause", "else_clause", "finally_clause"):
            continue
        body = next((part for part in clause.named_children if part.type == "block"), clause.children[0])
        if clause.type == "else_clause":
            b.block = group
            b.blocks[group].end, b.blocks[group].end_line = body.end_byte, b.line(body.end_byte - 1)
        else:
            b.enter_arm(
                "catch" if clause.type == "except_clause" else "finally", body.start_byte, body.end_byte, None, group
            )
        for caught in clause.children_by_field_name("value"):
            _aliased(b, caught, Op("?"))
        b.statement(body)
        b.block = outside


def _aliased(b: Builder, node: Node, bound: Expr | None = None) -> Expr:
    """`value` or `value as target`, which binds the target to `bound`, or else to the value."""
    while node.type == "parenthesized_expression" and (content := b.first(node)):
        node = content
    if node.type != "as_pattern":
        return b.expr(node)
    value, alias = b.expr(b.first(node)), field(node, "alias")
    assign(b, alias and b.first(alias), bound or value, node.end_byte, b.line(node.start_byte))
    return value


def with_(b: Builder, node: Node) -> None:
    managers = []
    for item in b.parts(b.first(node)):
        value = field(item, "value") or item
        managers.extend([_aliased(b, part) for part in (b.parts(value) if value.type == "tuple" else [value])])
    body = field(node, "body") or node.children[0]
    block = b.enter_arm("with", body.start_byte, body.end_byte, Items(tuple(managers)))
    block.is_async = b.text.startswith(b"async", node.start_byte)
    b.statements(body)
    b.block = block.parent


def match(b: Builder, node: Node) -> None:
    subjects = [b.expr(part) for part in node.children_by_field_name("subject")]
    subject = subjects[0] if len(subjects) == 1 else Items(tuple(subjects))
    group = len(b.blocks)
    for case in b.parts(field(node, "body")):
        body, guard = field(case, "consequence"), field(case, "guard")
        if body is None:
            b.statement(case)
            continue
        block = b.enter_arm("if", body.start_byte, body.end_byte, None, group)
        patterns = [part for part in case.named_children if part.type == "case_pattern"]
        values = [_pattern(b, part, subject) for part in patterns]
        if guard is not None or [b.word(part) for part in patterns] != ["_"]:
            block.test = Op("==", (subject, values[0] if len(values) == 1 else Items(tuple(values))))
        b.optional(guard)
        b.statements(body)
        b.block = block.parent


def _pattern(b: Builder, node: Node, subject: Expr) -> Expr:
    """Bind what a case captures, and give the value or class that it compares with."""
    kind, parts = node.type, b.parts(node)
    if kind == "identifier" or (kind == "dotted_name" and len(parts) == 1):
        b.bind(common.name(b, node), subject, node.end_byte, b.line(node.start_byte))
        return Op("?")
    if kind == "dotted_name":
        return _dotted(b, node)
    if not kind.endswith("_pattern"):
        return b.expr(node)
    values = [_dotted(b, parts.pop(0))] if kind == "class_pattern" else []
    if kind == "keyword_pattern":
        subject = Attr(subject, b.word(parts.pop(0)))
    elif kind in ("list_pattern", "tuple_pattern", "dict_pattern"):
        subject = Each(subject)
    values += [b.nested(lambda b, part: _pattern(b, part, subject), part) for part in parts]
    is_single = kind in ("case_pattern", "class_pattern", "as_pattern")
    return values[0] if is_single and values else Items(tuple(values))


def _dotted(b: Builder, node: Node) -> Expr:
    first, *rest = b.word(node).split(".", 20)
    value: Expr = Name(first.strip(), node.start_byte)
    for name in rest:
        value = Attr(value, name.strip())
    return value


def raise_(b: Builder, node: Node) -> None:
    b.exit("raise", next(iter(b.exprs(node)), None), node)


def outer(b: Builder, node: Node) -> None:
    b.scope.outer += tuple(b.word(part) for part in b.parts(node))


def print_(b: Builder, node: Node) -> None:
    """Python 2's `print x`."""
    b.call(Name("print", node.start_byte), b.exprs(node) or (Const(""),), {}, node, node.start_byte + 1)


_STATEMENTS: dict[str, Statement] = {
    "module block": Builder.statements,
    "comment line_continuation pass_statement future_import_statement": common.skip,
    "expression_statement": expression_statement,
    "assignment": assignment,
    "augmented_assignment": augmented,
    "type_alias_statement": type_alias,
    "if_statement": if_,
    "for_statement while_statement": loop,
    "try_statement": try_,
    "with_statement": with_,
    "match_statement": match,
    "return_statement": lambda b, node: b.exit("return", b.optional(b.first(node)), node),
    "raise_statement": raise_,
    "break_statement": lambda b, node: b.exit("break", None, node),
    "continue_statement": lambda b, node: b.exit("continue", None, node),
    "global_statement nonlocal_statement": outer,
    "print_statement": print_,
    "import_statement": definitions.import_,
    "import_from_statement": definitions.import_from,
    "function_definition": definitions.function,
    "class_definition": definitions.class_,
    "decorated_definition": definitions.decorated,
}

GRAMMAR = Grammar(LANGUAGE, {**EXPRESSIONS, "lambda": definitions.lambda_}, _STATEMENTS)
