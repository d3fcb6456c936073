"""From the text of one file to its facts."""

import gc
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tree_sitter import Node, Parser

from ax_audit.syntax import repairs
from ax_audit.syntax.builder import MAX_DEPTH, Builder, Grammar
from ax_audit.syntax.comments import comments
from ax_audit.syntax.facts import Fault, FileFacts
from ax_audit.syntax.packing import dialect, unread

_FRAMES_PER_LEVEL = 8
# The Python grammar's scanner overruns its buffer at 384 open indents, which take at least 48 tabs.
_MAX_INDENTS = 380
_DEEP_INDENT = re.compile(rb"\n[ \t]{47}")


def lower(path: str, text: bytes, is_whole: bool = False) -> FileFacts:
    """The facts of `text`, which is UTF-8 with LF line ends. What cannot be read is a `fault`, never an exception.

    With `is_whole`, they include what is inert.
    """
    try:
        with room_to_work():
            return _lower(dialect(path), text, is_whole)
    except MemoryError:
        return unread("out-of-memory", "there was not enough memory to read this file")
    except Exception as error:
        return unread("internal-error", f"ax-audit failed to read this file: {type(error).__name__}: {error}")


@contextmanager
def room_to_work() -> Iterator[None]:
    # Facts hold no cycles, so the collector would only walk a growing heap again and again.
    was_collecting, limit = gc.isenabled(), sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(limit + MAX_DEPTH * _FRAMES_PER_LEVEL)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if was_collecting:
            gc.enable()


def _grammar(language: str) -> tuple[Grammar, Callable[[bytes], bytes]]:
    if language == "python":
        from ax_audit.syntax.python.statements import GRAMMAR

        return GRAMMAR, repairs.python
    from ax_audit.syntax.typescript.statements import grammar

    return grammar(jsx=language == "tsx"), repairs.typescript


def _lower(language: str, text: bytes, is_whole: bool) -> FileFacts:
    if language == "component":
        # Its script tag, which is no longer in the text, may have allowed JSX.
        plain = _lower("typescript", text, is_whole)
        return with_jsx if plain.fault and not (with_jsx := _lower("tsx", text, is_whole)).fault else plain
    if language == "python" and _has_too_many_indents(text):
        return unread("too-deep", f"a file with over {_MAX_INDENTS} different indents was not read")
    grammar, repair = _grammar(language)
    parser = Parser(grammar.language)
    parsed = text.replace(b"\0", b" ")
    original = root = parser.parse(parsed).root_node
    if root.has_error and (masked := repair(parsed)) != parsed:
        repaired = parser.parse(masked).root_node
        if not repaired.has_error or _first_error(repaired).start_byte > _first_error(root).start_byte:
            parsed, root = masked, repaired
    b = _built(grammar, text, root, is_whole)
    if b.misread:
        repaired = parser.parse(repair(repairs.blanked(parsed, b.type_arguments))).root_node
        if root.has_error or not repaired.has_error:
            root = repaired
            b = _built(grammar, text, root, is_whole)
    fault = b.fault or (_syntax_fault(b, root) if root.has_error else None)
    remarks = comments(b, original if language == "python" else root)
    return FileFacts(b.scopes, b.blocks, b.calls, tuple(b.stars), remarks, fault)


def _has_too_many_indents(text: bytes) -> bool:
    return _DEEP_INDENT.search(text) is not None and len(set(re.findall(rb"\n[ \t]+", text))) > _MAX_INDENTS


def _built(grammar: Grammar, text: bytes, root: Node, is_whole: bool) -> Builder:
    b = Builder(grammar, text, broken=root.has_error, is_whole=is_whole)
    b.statement(root)
    return b


def _first_error(node: Node) -> Node:
    while child := next((child for child in node.children if child.has_error), None):
        node = child
    return node


def _syntax_fault(b: Builder, root: Node) -> Fault:
    error = _first_error(root)
    # An error may take in the sound statements before it.
    unsound = (part for part in error.children if part.kind_id not in b.grammar.statements and part.type != ";")
    start = next(unsound, error).start_byte
    near = " ".join(b.text[start : error.end_byte][:40].decode(errors="ignore").split("\n")[0].split())
    message = f"expected `{error.type}`" if error.is_missing else f"invalid syntax at `{near}`" if near else ""
    return Fault("syntax-error", b.line(min(start, len(b.text) - 1)), message or "invalid syntax")
