"""Finds places in a program's text, and changes them."""

import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Parser


def nodes(path, text, leave_out=()):
    if path.endswith(".py"):
        grammar = tree_sitter_python.language()
    elif path.endswith("ts"):
        grammar = tree_sitter_typescript.language_typescript()
    else:
        grammar = tree_sitter_typescript.language_tsx()
    pending = [Parser(Language(grammar)).parse(text.encode()).root_node]
    while pending:
        node = pending.pop()
        if node.type not in leave_out:
            yield node
            pending += node.children


def edited(text, edits):
    data = text.encode()
    for start, end, new in sorted(edits, reverse=True):
        data = data[:start] + new.encode() + data[end:]
    return data.decode()
