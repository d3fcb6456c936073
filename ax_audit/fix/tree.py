"""A file's syntax tree in either language, in the offsets that edits use, and the edits gathered for it."""

import re
from collections.abc import Iterator
from functools import cached_property

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from ax_audit.fix import read_script
from ax_audit.fix.layout import Style
from ax_audit.fix.outline import Span
from ax_audit.fix.script_syntax import end_of, text_of
from ax_audit.fix.source import Edit


def parse(text: str, suffix: str) -> Node:
    if suffix != ".py":
        return read_script.parse(text, suffix)
    return Parser(Language(tree_sitter_python.language())).parse(text.encode()).root_node


def walk(node: Node, skipped: frozenset[str] = frozenset()) -> Iterator[Node]:
    """The node and all below it, but for what is within nodes of the `skipped` types."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += () if node.type in skipped else reversed(node.named_children)


def ancestors(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.parent


class Tree:
    """`wanted` has the names that the edits take from the replay store, each with its name in this file."""

    def __init__(self, text: str, suffix: str, style: Style) -> None:
        self.text, self.data, self.style, self.is_python = text, text.encode(), style, suffix == ".py"
        self.root = parse(text, suffix)
        self.wanted: dict[str, str] = {}

    def span(self, node: Node) -> Span:
        return Span(*(len(self.data[:byte].decode()) for byte in (node.start_byte, end_of(node))))

    def at(self, line: int, column: int) -> Node:
        """The innermost node that starts there. Column 0 is the line's first token."""
        *above, text = self.text.split("\n")[:line]
        before = text[: column - 1] if column else text[: len(text) - len(text.lstrip())]
        byte = len("\n".join([*above, before]).encode())
        return self.root.descendant_for_byte_range(byte, byte + 1) or self.root

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        return self.text.index("\n", offset)

    def indent_at(self, offset: int) -> str:
        line = self.text[self.line_start(offset) : self.line_end(offset)]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def starts_line(self, node: Node) -> bool:
        start = self.span(node).start
        return not self.text[self.line_start(start) : start].strip()

    def insertion(self, offset: int, text: str) -> Edit:
        return Edit(offset, offset, text)

    def name(self, export: str) -> str:
        """What this file calls an export of the replay store, which is imported if need be."""
        imports = re.findall(r"from \S*replay_store\w* import (\([^)]*|.*)|\{([^{}]*)\}[^{}\n]*replay-store", self.text)
        if found := re.search(rf"\b{export}\b(?:(?: as |: )(\w+))?", " ".join(map("".join, imports))):
            return found[1] or export
        return self.wanted.setdefault(export, self.unused(export))

    def unused(self, name: str) -> str:
        while name in self._names:
            name += "_"
        return name

    @cached_property
    def _names(self) -> set[str]:
        kinds = ("identifier", "type_identifier", "shorthand_property_identifier_pattern")
        return {text_of(node) for node in walk(self.root) if node.type in kinds}
