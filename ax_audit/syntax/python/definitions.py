"""Python functions, classes and imports."""

from typing import Literal

from tree_sitter import Node

from ax_audit.syntax.builder import Builder, field
from ax_audit.syntax.common import says_not_implemented
from ax_audit.syntax.facts import Attr, Expr, Imported, Name, Param, This
from ax_audit.syntax.python.expressions import annotation

_IMPLICIT_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_GETTERS = frozenset({"property", "cached_property", "abstractproperty"})


def decorated(b: Builder, node: Node) -> None:
    definition = field(node, "definition")
    if definition is None:
        return
    decorators = tuple([b.expr(b.first(part)) for part in node.named_children if part.type == "decorator"])
    if definition.type == "class_definition":
        class_(b, definition, decorators)
    elif "overload" not in _names(decorators) or not _is_defined_again(b, node, definition):
        function(b, definition, decorators)


def _names(decorators: tuple[Expr, ...]) -> list[str]:
    return [each.id if type(each) is Name else each.name if type(each) is Attr else "" for each in decorators]


def _is_defined_again(b: Builder, statement: Node, definition: Node) -> bool:
    following = statement.next_named_sibling
    while following is not None and following.type == "comment":
        following = following.next_named_sibling
    if following is None:
        # `if TYPE_CHECKING:` often holds the overloads, and the implementation follows it.
        return b.block != b.scope.body
    return b.word(field(field(following, "definition") or following, "name")) == b.word(field(definition, "name"))


def function(b: Builder, node: Node, decorators: tuple[Expr, ...] = ()) -> None:
    name, marks, body = b.word(field(node, "name")), _names(decorators), field(node, "body")
    is_method = b.scope.kind == "class" and "staticmethod" not in marks
    params = _parameters(b, field(node, "parameters"))
    returns = annotation(b, field(node, "return_type"))
    start = node.start_byte
    scope = b.open_scope("function", name, start, node.end_byte)
    block = b.blocks[scope.body]
    block.is_async = b.text.startswith(b"async", start)
    if is_method and params and params[0].kind == "plain":
        this = This("class" if "classmethod" in marks or name in _IMPLICIT_CLASS_METHODS else "instance")
        b.bind(Name(params.pop(0).name, start), this, start, block.line)
    scope.params, scope.returns, scope.decorators = tuple(params), returns, decorators
    scope.is_getter = not _GETTERS.isdisjoint(marks)
    statements = b.parts(body)
    for statement in statements:
        b.statement(statement)
    scope.is_stub = len(statements) <= 3 and all(_is_placeholder(b, statement) for statement in statements)
    b.define(name, b.close_scope(scope), node)


def _is_placeholder(b: Builder, statement: Node) -> bool:
    kind = statement.type
    if kind == "expression_statement":
        return statement.children[0].type in ("string", "ellipsis")
    return kind == "pass_statement" or (kind == "raise_statement" and says_not_implemented(b, statement))


def lambda_(b: Builder, node: Node) -> Expr:
    params = _parameters(b, field(node, "parameters"))
    scope = b.open_scope("function", "", node.start_byte, node.end_byte)
    scope.params = tuple(params)
    body = field(node, "body")
    b.exit("return", b.expr(body), body or node)
    return b.close_scope(scope)


def _parameters(b: Builder, node: Node | None) -> list[Param]:
    params = []
    kind: Literal["plain", "named"] = "plain"
    for part in b.parts(node):
        shape = part.type
        if shape == "identifier":
            params.append(Param(b.word(part), None, None, kind))
            continue
        written = b.word(part.child(0) if shape.endswith("parameter") else part)
        name = written.lstrip("* ")
        type_, default = annotation(b, field(part, "type")), b.optional(field(part, "value"))
        if written.startswith("**"):
            params.append(Param(name, type_, None, "options"))
        elif written.startswith("*"):
            kind = "named"
            if name:
                params.append(Param(name, type_, None, "rest"))
        elif name.isidentifier():
            params.append(Param(name, type_, default, kind))
    return params


def class_(b: Builder, node: Node, decorators: tuple[Expr, ...] = ()) -> None:
    name = b.word(field(node, "name"))
    bases = []
    for part in b.parts(field(node, "superclasses")):
        base = b.expr(part)
        if part.type != "keyword_argument":
            bases.append(base)
    scope = b.open_scope("class", name, node.start_byte, node.end_byte)
    scope.bases, scope.decorators = tuple(bases), decorators
    b.statements(field(node, "body"))
    b.define(name, b.close_scope(scope), node)


def _dotted(b: Builder, node: Node | None) -> str:
    return "".join(b.word(node).split()).replace("\\", "")


def import_(b: Builder, node: Node) -> None:
    for part in node.children_by_field_name("name"):
        if part.type == "aliased_import":
            b.define(b.word(field(part, "alias")), Imported(_dotted(b, field(part, "name"))), part)
        else:
            package = _dotted(b, part).partition(".")[0]
            b.define(package, Imported(package), part)


def import_from(b: Builder, node: Node) -> None:
    module = _dotted(b, field(node, "module_name"))
    names = node.children_by_field_name("name")
    for part in names:
        if part.type == "aliased_import":
            b.define(b.word(field(part, "alias")), Imported(module, b.word(field(part, "name"))), part)
        else:
            name = b.word(part)
            b.define(name, Imported(module, name), part)
    if not names and any(part.type == "wildcard_import" for part in node.named_children):
        b.stars.append(module)
