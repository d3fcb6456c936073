"""Tells whether two lines belong to one statement, for a comment that stands above a long one."""

import re
from collections.abc import Sequence
from itertools import pairwise

_STRING = r"""\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`"""
_PYTHON_NOISE = re.compile(rf"{_STRING}|(?P<comment>#.*)")
_SCRIPT_NOISE = re.compile(rf"{_STRING}|(?P<comment>//.*|/\*[\s\S]*?\*/)")
# A brace that opens an object follows punctuation or a keyword; any other opens a body.
_OBJECT_BRACE = re.compile(r"(?:[(\[{,:=?]|\b(?:return|const|let|var|default))\s*\{")
_UNFINISHED = ("=", "=>", "\\", "?", "&&", "||")
_CONTINUING = (".", "?", ":", "&&", "||")


def same_statement(lines: Sequence[str], first: int, last: int, *, is_python: bool) -> bool:
    """Whether line `last` continues what starts on line `first`: after decorators, in brackets, or down a chain.

    The body of a function or a loop is no part of its header.
    """
    noise = _PYTHON_NOISE if is_python else _SCRIPT_NOISE
    text = noise.sub(lambda match: "" if match["comment"] else "_", "\n".join(lines[first - 1 : last]))
    code = [line.strip() for line in text.split("\n") if line.strip()]
    brackets: list[bool] = []  # for each open one, whether it starts a body
    is_decorator = False
    for line, following in pairwise(code):
        if not brackets:
            is_decorator = line.startswith("@")
        objects = {match.end() - 1 for match in _OBJECT_BRACE.finditer(line)} | {0}
        for column, character in enumerate(line):
            if character in "([{":
                brackets.append(character == "{" and not is_python and column not in objects)
            elif character in ")]}" and brackets:
                brackets.pop()
        if not (brackets or is_decorator or line.endswith(_UNFINISHED) or following.startswith(_CONTINUING)):
            return False
    return not any(brackets)
