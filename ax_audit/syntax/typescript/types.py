"""TypeScript types, as the expressions that Python would write for them."""

import re

from tree_sitter import Node

from ax_audit.syntax.builder import Builder, field
from ax_audit.syntax.facts import Attr, Expr, Imported, Index, Items, Name, Op, Record, This

_IMPORT = re.compile(r"""import\s*\(\s*["'](.*?)["']""")
_WRAPPERS = frozenset({"parenthesized_type", "readonly_type", "optional_type", "rest_type", "type_query"})


def annotation(b: Builder, node: Node | None) -> Expr | None:
    return None if node is None else b.nested(_type, b.first(node) if node.type == "type_annotation" else node)


def key_name(b: Builder, node: Node | None) -> str:
    """The name of a member or key, which is empty if it is computed."""
    if node is not None and node.type == "computed_property_name":
        node = b.first(node)
        if node is None or node.type != "string":
            return ""
    if node is not None and node.type == "string":
        return b.string(node.start_byte + 1, node.end_byte - 1)
    return b.word(node)


def _type(b: Builder, node: Node) -> Expr:
    kind = node.type
    if kind in ("type_identifier", "predefined_type", "identifier"):
        name = b.word(node)
        # A masked `import("m")` is parsed as a name.
        masked = _IMPORT.match(name) if name.endswith(")") else None
        return Imported(masked[1]) if masked else Name(name, node.start_byte)
    if kind in _WRAPPERS:
        return b.nested(_type, b.first(node))
    if kind in ("nested_type_identifier", "nested_identifier", "member_expression"):
        return Attr(b.nested(_type, b.first(node)), b.word(node.children[-1]))
    if kind == "generic_type":
        keys = [b.nested(_type, part) for part in b.parts(field(node, "type_arguments"))]
        return Index(b.nested(_type, field(node, "name")), keys[0] if len(keys) == 1 else Items(tuple(keys)))
    if kind == "array_type":
        return Index(Name("Array", node.start_byte), b.nested(_type, b.first(node)))
    if kind in ("union_type", "intersection_type"):
        return _union(b, node)
    if kind == "tuple_type":
        return Items(tuple([b.nested(_type, part) for part in b.parts(node)]))
    if kind == "object_type":
        members = ((key_name(b, field(part, "name")), part) for part in b.parts(node))
        return Record({name: annotation(b, field(part, "type")) or Op("?") for name, part in members if name})
    if kind == "lookup_type":
        parts = b.parts(node)
        of, key = b.nested(_type, parts[0]), parts[-1]
        is_name = b.text[key.start_byte : key.start_byte + 1] in (b"'", b'"')
        return Attr(of, b.word(key)[1:-1]) if is_name else Index(of, b.nested(_type, key))
    if kind == "literal_type":
        return b.expr(b.first(node))
    if kind == "call_expression" and (imported := _IMPORT.match(b.word(node))):
        return Imported(imported[1])
    return This() if kind in ("this_type", "this") else Op("?")


def _union(b: Builder, node: Node) -> Expr:
    members, pending = [], [node]
    while pending:
        part = pending.pop()
        if part.type in ("union_type", "intersection_type"):
            pending.extend(reversed(b.parts(part)))
        else:
            members.append(b.nested(_type, part))
    return Op("|", tuple(members))
