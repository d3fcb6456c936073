"""Imports and exports: ES modules, CommonJS, and what compilers write for them."""

from tree_sitter import Node

from ax_audit.syntax.builder import Builder, field
from ax_audit.syntax.facts import Attr, Const, Defined, Expr, Imported, Name, Record
from ax_audit.syntax.typescript.types import key_name

_INTEROP = frozenset(
    {"__importStar", "__importDefault", "__toESM", "_interopRequireDefault", "_interopRequireWildcard"}
)
HELPERS = _INTEROP | {"require", "import", "__require", "__exportStar", "defineProperty"}


def import_(b: Builder, node: Node) -> None:
    module = key_name(b, field(node, "source"))
    for clause in b.parts(node):
        if clause.type == "import_require_clause":
            b.define(b.word(b.first(clause)), Imported(key_name(b, field(clause, "source"))), clause)
        for part in b.parts(clause) if clause.type == "import_clause" else ():
            if part.type == "identifier":
                b.define(b.word(part), Imported(module, "default"), part)
            elif part.type == "namespace_import":
                b.define(b.word(b.first(part)), Imported(module), part)
            else:
                for specifier in b.parts(part):
                    name, alias = _specified(b, specifier)
                    b.define(alias, Imported(module, name), specifier)


def import_alias(b: Builder, node: Node) -> None:
    """`import A = B.C`"""
    parts = b.parts(node)
    b.define(b.word(parts[0]), b.expr(parts[-1]), node)


def _specified(b: Builder, specifier: Node) -> tuple[str, str]:
    name = key_name(b, field(specifier, "name"))
    return name, key_name(b, field(specifier, "alias")) or name


def export_list(b: Builder, node: Node) -> None:
    """An export that declares nothing."""
    source = field(node, "source")
    module = key_name(b, source)
    tokens = [child.type for child in node.children]
    if "*" in tokens and source is not None:
        b.stars.append(module)
    if "default" in tokens or "=" in tokens:
        export_value(b, "default", b.expr(field(node, "value") or b.first(node)), node)
    for part in b.parts(node):
        if part.type == "namespace_export":
            b.define(key_name(b, b.first(part)), Imported(module), part)
        for specifier in b.parts(part) if part.type == "export_clause" else ():
            name, alias = _specified(b, specifier)
            if source is not None:
                b.define(alias, Imported(module, name), specifier)
            elif alias != name:
                b.define(alias, Name(name, specifier.start_byte), specifier)


def export_value(b: Builder, name: str, value: Expr, node: Node) -> None:
    # `exports.a = a` adds nothing, and compilers open a module with `exports.a = void 0`.
    if (type(value) is Name and value.id == name) or (type(value) is Const and value.value is None):
        return
    b.bind(Name(name, node.start_byte), value, node.end_byte, b.line(node.start_byte))


def is_exports(value: Expr) -> bool:
    if type(value) is Attr:
        return value.name == "exports" and type(value.of) is Name and value.of.id == "module"
    return type(value) is Name and value.id == "exports"


def export_all(b: Builder, value: Expr, node: Node) -> None:
    """`module.exports = value`"""
    export_value(b, "default", value, node)
    for name, member in value.fields.items() if type(value) is Record else ():
        export_value(b, name, member, node)
    spreads = [getattr(part, "of", None) for part in value.rest] if type(value) is Record else [value]
    b.stars.extend(part.module for part in spreads if type(part) is Imported)


def helper_call(b: Builder, helper: str, callee: Expr, args: tuple[Expr, ...], node: Node) -> Expr | None:
    """The value of a call of one of `HELPERS`, or None if it is an ordinary call after all."""
    first = args[0] if args else None
    if helper in _INTEROP:
        return first
    if helper == "__exportStar" and type(first) is Imported:
        b.stars.append(first.module)
        return first
    if helper == "defineProperty":
        # Object.defineProperty(exports, "a", { get: function () { return m.a; } })
        match args:
            case (target, Const(str(name)), Record({"get": Defined(getter)})) if is_exports(target):
                for leaving in b.scopes[getter].exits[:1]:
                    export_value(b, name, leaving.value or Const(None), node)
        return None
    if type(callee) is Name and type(first) is Const and type(first.value) is str:
        return Imported(first.value)
    return None
