"""Small questions about a TypeScript or JavaScript syntax tree."""

import re

from tree_sitter import Node

_TRANSPARENT = {"parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression"}
_VIEWS = {"entries", "keys", "values"}
_REQUIRE = re.compile(r"""(?:(?:const|let|var|import)\s[^=;]*=\s*)?(?:__import\w+\()?require\(\s*["']([^"']+)["']""")


def text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def parts(node: Node) -> list[Node]:
    return [each for each in node.named_children if each.type != "comment"]


def end_of(node: Node) -> int:
    """The end of the last token. The grammar counts a comment after a statement or a `}` as a part of it."""
    while last := next((each for each in reversed(node.children) if each.type != "comment"), None):
        node = last
    return node.end_byte


def unwrap(node: Node) -> Node:
    while node.type in _TRANSPARENT and parts(node):
        node = parts(node)[0]
    return node


def module_of(statement: Node) -> str:
    """The module that a statement imports, requires or exports from, if any."""
    if source := statement.child_by_field_name("source"):
        return text_of(source)[1:-1]
    required = _REQUIRE.match(text_of(statement))
    return required[1] if required else ""


def pattern_parts(pattern: Node) -> tuple[list[Node], list[Node]]:
    """What a pattern assigns to, and the defaults and computed keys that it evaluates."""
    targets: list[Node] = []
    evaluated: list[Node] = []
    pending = [pattern]
    while pending:
        node = unwrap(pending.pop())
        if node.type in ("array_pattern", "object_pattern", "rest_pattern"):
            pending += reversed(parts(node))
        elif node.type == "pair_pattern":
            evaluated.append(parts(node)[0])
            pending.append(parts(node)[-1])
        elif node.type in ("assignment_pattern", "object_assignment_pattern"):
            evaluated.append(parts(node)[-1])
            pending.append(parts(node)[0])
        else:
            targets.append(node)
    return targets, evaluated


def _method_call(node: Node) -> tuple[Node, str, list[Node]] | None:
    callee, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if callee and arguments and (receiver := callee.child_by_field_name("object")):
        return receiver, text_of(callee.child_by_field_name("property")), parts(arguments)
    return None


def _viewed(node: Node) -> Node | None:
    """`x` in `x.entries()` and `Object.entries(x)`."""
    match _method_call(node):
        case (receiver, view, []) if view in _VIEWS:
            return receiver
        case (receiver, view, [argument]) if view in _VIEWS and text_of(receiver) == "Object":
            return argument
    return None


def aliases(node: Node) -> list[str]:
    """The variables whose object, or a part of it, the expression may give."""
    node = unwrap(node)
    if node.type in ("identifier", "this"):
        return [text_of(node)]
    if of := node.child_by_field_name("object") or _viewed(node):
        return aliases(of)
    if node.type == "ternary_expression" or text_of(node.child_by_field_name("operator")) in ("||", "??"):
        return [name for each in parts(node)[-2:] for name in aliases(each)]
    call = _method_call(node)
    return aliases(call[0]) if call and call[1] in ("get", "at", "find") else []


def collection_of(node: Node) -> Node | None:
    """What a `for` walks, without views of it. None for a literal, which is the same on every run."""
    while viewed := _viewed(node):
        node = viewed
    return None if unwrap(node).type == "array" else node


def is_counter(loop: Node) -> bool:
    """`for (let i = a; i < b; i++)`, with any comparison and any fixed stride."""
    start, test, stride = (loop.child_by_field_name(name) for name in ("initializer", "condition", "increment"))
    if not (start and test and stride) or len(parts(start)) != 1 or start.type == "expression_statement":
        return False
    name = re.escape(text_of(parts(start)[0].child_by_field_name("name")))
    return bool(
        name
        and re.match(rf"{name}\b[^=;]*[<>]", text_of(test))
        and re.fullmatch(rf"{name}(\+\+|--)|(\+\+|--){name}|{name}\s*[+-]=[^,=]+", text_of(stride))
    )
