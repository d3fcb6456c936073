"""Finds the comments that speak to this tool."""

import re

from tree_sitter import Node

from ax_audit.syntax.facts import Comment
from ax_audit.syntax.source import Source

_MENTION = b"ax-audit"
_CODE = re.compile(rb"\S")
_MARKERS = re.compile(r"\A(?:#+|//+|/\*+)|\*+/\Z|^[ \t]*\*(?!/)", re.MULTILINE)


def comments(source: Source, root: Node) -> tuple[Comment, ...]:
    found: list[Comment] = []
    at = source.text.find(_MENTION)
    while at >= 0:
        node = root.descendant_for_byte_range(at, at + 1)
        if node is not None and node.type == "comment":
            text = _MARKERS.sub("", source.text[node.start_byte : node.end_byte].decode()).strip()
            last = source.line(node.end_byte - 1)
            next_line = found[-1].next_line if found and found[-1].next_line > last else _next_code(source, root, last)
            found.append(Comment(text, source.line(node.start_byte), next_line))
            at = node.end_byte - 1
        at = source.text.find(_MENTION, at + 1)
    return tuple(found)


def _next_code(source: Source, root: Node, line: int) -> int:
    at = source.line_starts[line] if line < len(source.line_starts) else len(source.text)
    while code := _CODE.search(source.text, at):
        node = root.descendant_for_byte_range(code.start(), code.end())
        # `{/* a comment in JSX */}`
        if node is not None and node.type == "{" and (braces := node.parent) and _is_jsx_comment(braces):
            at = braces.end_byte
        elif node is not None and node.type == "comment":
            at = node.end_byte
        else:
            return source.line(code.start())
    return source.line(len(source.text) - 1) + 1


def _is_jsx_comment(node: Node) -> bool:
    return node.type == "jsx_expression" and all(child.type == "comment" for child in node.named_children)
