"""What a function does that no verdict rests on. It is left out of the facts, so an edit to it costs no analysis."""

import re

from ax_audit.syntax.facts import Attr, Call, Const, Expr, Name, Text

_LOGGERS = re.compile(r"\w*logger|_?log|logging|console", re.IGNORECASE)
_LEVELS = frozenset(["debug", "info", "warn", "warning", "error", "exception", "critical"])
# The languages' own conversions, which run nothing and take nothing from a stream.
CONVERSIONS = frozenset(["str", "repr", "int", "float", "bool", "len", "String", "Number", "Boolean"])


def converts(call: Call) -> bool:
    return type(call.callee) is Name and call.callee.id in CONVERSIONS


def logs(call: Call) -> bool:
    callee = call.callee
    if type(callee) is not Attr:
        return type(callee) is Name and callee.id == "print" and "file" not in call.keywords
    owner = callee.of.id if type(callee.of) is Name else callee.of.name if type(callee.of) is Attr else ""
    return bool(_LOGGERS.fullmatch(owner)) if callee.name in _LEVELS else (owner, callee.name) == ("console", "log")


def without_wording(args: tuple[Expr, ...]) -> tuple[Expr, ...]:
    """The values that a log shows. They count, as where a run prints the id that resumes it."""
    parts = (part for arg in args for part in (arg.parts if type(arg) is Text else (arg,)))
    return tuple(part for part in parts if type(part) is not Const)
