"""Takes the Python out of a Jupyter notebook."""

import json
import re
from textwrap import dedent
from typing import Any

from ax_audit.syntax.decoding import Unreadable
from ax_audit.syntax.repairs import PYTHON_TOKEN

# Any other cell magic, such as `%%bash`, is followed by text that is not this notebook's code.
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!(?:time|timeit|capture|prun|debug|ipytest)\b)")
_TIMED = re.compile(rb"([ \t]*(?:[\w, ]+=[ \t]*)?)%time[ \t]+(?=\w)")
_MAGIC = re.compile(
    rb"([ \t]*)("
    rb"(?:[%!?/,;]"
    rb"|[\w.,\[\] ]+=[ \t]*[%!]"  # files = !ls
    rb"|[\w.*]+\?\??[ \t]*$"  # client?
    # IPython also takes a magic without its `%`.
    rb"|(?:pip|uv|conda|mamba|cd|ls|cat|cp|mv|rm|mkdir|env|run|load_ext|matplotlib)[ \t]+"
    rb"(?!(?:if|in|is|and|or|not)\b)(?:[\w~\"']|[-./]\S)"
    rb")(?:\\\n|.)*)",
    re.MULTILINE,
)


def code_of(notebook: bytes) -> tuple[bytes, tuple[tuple[int, int], ...]]:
    """The code cells one after another, and each one's number and first line. Every cell counts toward the number."""
    codes, cells, line = [], [], 1
    for number, text in _code_cells(notebook):
        if text.strip() and not _OTHER_LANGUAGE.match(text):
            text = dedent(re.sub(r"\r\n?", "\n", text)).removesuffix("\n") + "\n"
            codes.append(_without_magics(text.encode(errors="replace")))
            cells.append((number, line))
            line += text.count("\n")
    return b"".join(codes), tuple(cells)


def _code_cells(notebook: bytes) -> list[tuple[int, str]]:
    try:
        content: Any = json.loads(notebook) if notebook.strip() else {"cells": []}
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}, on line {error.lineno}" if isinstance(error, json.JSONDecodeError) else "too deep"
        raise Unreadable("syntax-error", f"this notebook is not valid JSON ({cause})") from error
    try:
        about = content.get("metadata") or {}
        language = (about.get("language_info") or {}).get("name") or (about.get("kernelspec") or {}).get("language")
        cells = enumerate(content["cells"] if "python" in (language or "python").lower() else (), 1)
        return [(number, "".join(cell.get("source") or "")) for number, cell in cells if cell["cell_type"] == "code"]
    except (AttributeError, KeyError, TypeError) as error:
        raise Unreadable("syntax-error", "this is not a notebook in version 4 of Jupyter's format") from error


def _without_magics(code: bytes) -> bytes:
    """Each of IPython's own statements becomes `pass` and a comment, on as many lines."""
    parts, at = [], 0
    while at < len(code):
        if timed := _TIMED.match(code, at):
            parts.append(timed[1])
            at = timed.end()
        elif magic := _MAGIC.match(code, at):
            parts.append(magic[1] + b"pass  # " + magic[2].replace(b"\n", b"\n# "))
            at = magic.end()
        end = _end_of_statement(code, at)
        parts.append(code[at:end])
        at = end
    return b"".join(parts)


def _end_of_statement(code: bytes, start: int) -> int:
    depth = 0
    for token in re.compile(PYTHON_TOKEN).finditer(code, start):
        depth += (token[0] in b"([{") - (token[0] in b")]}")
        if token[0] == b"\n" and depth <= 0:
            return token.end()
    return len(code)
