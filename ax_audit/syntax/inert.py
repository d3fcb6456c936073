"""What a function does that no verdict rests on. It is left out of the facts, so an edit to it costs no analysis."""

import re

from ax_audit.syntax.facts import Attr, Call, Const, Expr, Name, Text

_LOGGERS = re.compile(r"(\w*_)?(logger|LOGGER)|\w*Logger|_?(log|LOG)|logging|console")
OWN_PRINT = re.compile(rb"print(?:(?<=def print)|(?<=function print)|(?<=const print)|(?<=import print))\b")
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


def says_only_words(log: Call) -> bool:
    given = (*log.args, *log.keywords.values())
    parts = (part for arg in given for part in (arg.parts if type(arg) is Text else (arg,)))
    return len(log.args) < 2 and all(type(part) is Const for part in parts)


def without_wording(message: Expr) -> Expr:
    """The values in it count, as where a run prints the id that resumes it. What has no space may be a path."""
    parts = message.parts if type(message) is Text else (message,)
    if not any(type(part) is Const and " " in str(part.value) for part in parts):
        return message
    return Text(tuple(part for part in parts if type(part) is not Const))
