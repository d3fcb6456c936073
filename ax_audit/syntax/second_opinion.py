"""Decides whether Python that tree-sitter rejects is really broken. libcst can crash, so only a worker calls this."""

import ast
import re
import warnings

from ax_audit.syntax.facts import Fault

# libcst has worded its errors in both ways.
_ERROR = re.compile(
    r"(?:\w+ error: )?(?:error at (?P<line>\d+):\d+: )?(?P<what>.*?)(?: at byte range (?P<at>\d+)\.\.\d+)?$",
    re.MULTILINE,
)
_MAX_MESSAGE = 120


def judge(text: bytes) -> Fault | None:
    source, line = text.decode(), 1
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except SyntaxError as error:
        line = error.lineno or 1
    except (ValueError, RecursionError, MemoryError):
        pass
    else:
        return None

    # It may still be valid for an interpreter newer than this one.
    import libcst

    try:
        libcst.parse_module(source)
    except (libcst.ParserSyntaxError, libcst.CSTValidationError) as error:
        return _fault(str(getattr(error, "message", error)), text, line)
    return None


def _fault(message: str, text: bytes, line: int) -> Fault:
    """`line` is the interpreter's, which knows where an unclosed bracket opened."""
    last = text.rstrip().count(b"\n") + 1
    if found := _ERROR.match(message):
        message = found["what"]
        if found["line"]:
            line = int(found["line"])
        elif found["at"] and "EOF" not in message:
            line = text.count(b"\n", 0, int(found["at"])) + 1
    if len(message) > _MAX_MESSAGE:
        message = message[:_MAX_MESSAGE].rpartition(" ")[0] + " ..."
    return Fault("syntax-error", min(line, last), f"invalid syntax: {message[:1].lower()}{message[1:]}")
