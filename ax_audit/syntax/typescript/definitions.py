"""TypeScript functions, classes, interfaces, enums and namespaces."""

from tree_sitter import Node

from ax_audit.syntax.builder import Builder, field
from ax_audit.syntax.common import says_not_implemented
from ax_audit.syntax.facts import Attr, Const, Defined, Expr, Name, Op, Param, Record, This
from ax_audit.syntax.typescript.patterns import assign
from ax_audit.syntax.typescript.types import annotation, key_name

_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS = frozenset({"public_field_definition", "property_signature"})
_PROPERTY_MARKS = frozenset({"accessibility_modifier", "readonly", "override_modifier"})


def function(b: Builder, node: Node, name: str, decorators: tuple[Expr, ...] = ()) -> Defined:
    scope = b.open_scope("function", name, node.start_byte, node.end_byte)
    tokens = [child.type for child in node.children]
    b.blocks[scope.body].is_async = "async" in tokens
    scope.is_getter, scope.decorators = "get" in tokens, decorators
    if only := field(node, "parameter"):
        scope.params = (Param(b.word(only)),)
    else:
        parts = [part for part in b.parts(field(node, "parameters")) if b.word(field(part, "pattern")) != "this"]
        scope.params = tuple([_parameter(b, part, position) for position, part in enumerate(parts)])
    scope.returns = annotation(b, field(node, "return_type"))
    body = field(node, "body")
    if body is None:
        scope.is_stub = True
    elif body.type == "statement_block":
        statements = body_of(b, body)
        is_throw = len(statements) == 1 and statements[0].type == "throw_statement"
        scope.is_stub = is_throw and says_not_implemented(b, statements[0])
    else:
        b.exit("return", b.expr(body), body)
    return b.close_scope(scope)


def body_of(b: Builder, node: Node) -> list[Node]:
    """Lower the statements of a module or function, which may open with directives such as "use step"."""
    statements, is_prologue = b.parts(node), True
    for statement in statements:
        if is_prologue and statement.type == "expression_statement" and statement.children[0].type == "string":
            b.scope.directives += (key_name(b, statement.child(0)),)
        elif statement.type != "hash_bang_line":
            is_prologue = False
            b.statement(statement)
    return statements


def _parameter(b: Builder, node: Node, position: int) -> Param:
    pattern = field(node, "pattern") or node
    for decorator in node.children_by_field_name("decorator"):
        b.expr(decorator)
    type_, default = annotation(b, field(node, "type")), b.optional(field(node, "value"))
    is_rest = pattern.type == "rest_pattern"
    if is_rest:
        pattern = b.first(pattern) or pattern
    body = b.blocks[b.block]
    name = b.word(pattern) if pattern.type == "identifier" else f"${position}"
    if pattern.type != "identifier":
        assign(b, pattern, Name(name, body.start), body.start, b.line(node.start_byte), "declare")
    elif pattern.start_byte > node.start_byte and any(child.type in _PROPERTY_MARKS for child in node.children):
        b.bind(Attr(This(), name), Name(name, pattern.start_byte), node.end_byte, b.line(node.start_byte), type_=type_)
    return Param(name, type_, default, "rest" if is_rest else "plain")


def function_value(b: Builder, node: Node) -> Expr:
    return function(b, node, b.word(field(node, "name")))


def function_declaration(b: Builder, node: Node) -> None:
    name = b.word(field(node, "name"))
    if not _is_overload(b, node, name):
        b.define(name, function(b, node, name), node)


def _is_overload(b: Builder, node: Node, name: str) -> bool:
    """Whether this is a signature that another signature, or the implementation, follows."""
    if field(node, "body") is not None:
        return False
    parent = node.parent
    following = (parent if parent is not None and parent.type == "export_statement" else node).next_named_sibling
    while following is not None and following.type in ("comment", "decorator"):
        following = following.next_named_sibling
    return following is not None and key_name(b, field(field(following, "declaration") or following, "name")) == name


def class_(b: Builder, node: Node) -> Defined:
    """A class or an interface."""
    decorators = tuple([b.expr(part) for part in node.children_by_field_name("decorator")])
    bases: list[Expr] = []
    for part in node.named_children:
        for clause in b.parts(part) if part.type == "class_heritage" else [part]:
            if clause.type == "extends_clause":
                bases.extend([b.expr(base) for base in clause.children_by_field_name("value")])
            elif clause.type in ("implements_clause", "extends_type_clause"):
                bases.extend([annotation(b, base) or Op("?") for base in b.parts(clause)])
    start = next(child for child in node.children if child.type not in ("decorator", "comment")).start_byte
    scope, this = b.open_scope("class", b.word(field(node, "name")), start, node.end_byte), b.this
    scope.bases, scope.decorators = tuple(bases), decorators
    marks: list[Expr] = []
    for part in b.parts(field(node, "body")):
        if part.type == "decorator":
            marks.append(b.expr(part))
        else:
            _member(b, part, tuple(marks))
            marks.clear()
    b.this = this
    return b.close_scope(scope)


def _member(b: Builder, node: Node, decorators: tuple[Expr, ...]) -> None:
    b.this = "class" if any(child.type == "static" for child in node.children) else "instance"
    key = field(node, "name")
    name = key_name(b, key)
    if key is not None and not name:
        b.expr(key)
        name = b.word(key)
    if node.type in _METHODS:
        if not _is_overload(b, node, name):
            name = "__init__" if name == "constructor" else name
            b.define(name, function(b, node, name, decorators), node)
    elif node.type in _FIELDS:
        decorators += tuple([b.expr(part) for part in node.children_by_field_name("decorator")])
        type_, value = annotation(b, field(node, "type")), b.optional(field(node, "value"))
        if type(value) is Defined:
            b.scopes[value.scope].decorators += decorators
        start = (key or node).start_byte
        b.bind(Name(name, start), value, node.end_byte, b.line(start), "declare", type_)
    elif node.type == "class_static_block" or node.is_error:
        b.statement(node)


def class_declaration(b: Builder, node: Node) -> None:
    b.define(b.word(field(node, "name")), class_(b, node), node)


def type_alias(b: Builder, node: Node) -> None:
    b.define(b.word(field(node, "name")), annotation(b, field(node, "value")) or Op("?"), node)


def enum(b: Builder, node: Node) -> None:
    members = {
        key_name(b, field(part, "name") or part): b.optional(field(part, "value")) or Const(position)
        for position, part in enumerate(b.parts(field(node, "body")))
    }
    b.define(b.word(field(node, "name")), Record(members), node)


def namespace(b: Builder, node: Node) -> None:
    """The members see each other by name, so they stay in this scope, and the namespace is a record of them."""
    name = field(node, "name")
    if name is None or name.type == "string":
        return
    known = len(b.scope.binds)
    b.statements(field(node, "body"))
    members: dict[str, Expr] = {}
    for bind in b.scope.binds[known:]:
        if type(bind.target) is Name:
            members[bind.target.id] = bind.value if type(bind.value) is Defined else Name(bind.target.id, bind.at)
    first, *inner = b.word(name).split(".", 20)
    value = Record(members)
    for part in reversed(inner):
        value = Record({part: value})
    b.define(first, value, node)
