"""Every option, whether it comes from a flag, a keyword or a config file, and the values that it takes."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ax_audit.errors import InputError, nearest

TIERS = ("backlog", "fix-this-sprint", "release-blocker")
THRESHOLDS = (*TIERS, "never")
CONFIDENCES = ("high", "medium")
IMPACTS = ("high", "medium", "low")
COLORS = ("auto", "always", "never")


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """`exclude_from` is the folder of the config file that gave `exclude`, if one did.

    `per_package` names the options that each file takes from the nearest config above it, and not from `config_file`.
    """

    config_file: Path | None = None
    per_package: tuple[str, ...] = ()

    exclude: tuple[str, ...] = ()
    exclude_from: Path | None = None
    include_tests: bool = False
    tracked_only: bool = False
    stdin_filename: Path | None = None

    steps: tuple[str, ...] = ()
    checkpoints: tuple[str, ...] = ()
    resumes: tuple[str, ...] = ()
    libraries: tuple[Path, ...] = ()
    jobs: int | None = None
    no_cache: bool = False

    tier: str | None = None
    disable: tuple[str, ...] = ()
    min_confidence: str = "medium"
    min_impact: str = "low"
    ignore_suppressions: bool = False
    baseline: Path | None = None
    write_baseline: Path | None = None
    diff: str | None = None

    fail_on: str = "backlog"
    fail_on_warn: bool = False
    fail_on_unread: bool = False
    format: str = "text"
    output: Path | None = None
    all: bool = False
    color: str = "auto"


class _Invalid(Exception):
    """Says what is wrong with a value, to follow its key."""


def _expected(what: str, value: object) -> _Invalid:
    kind = "a table" if isinstance(value, dict) else "a list" if isinstance(value, list) else repr(value)
    return _Invalid(f"must be {what}, not {kind}")


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise _expected("true or false", value)
    return value


def _count(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise _expected("a whole number, 1 or more", value)
    return value


def _text(value: object) -> str:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise _expected("text", value)
    return text


def _path(value: object) -> Path:
    return Path(_text(value))


def _texts(value: object) -> tuple[str, ...]:
    items = [value] if isinstance(value, str | os.PathLike) else value
    if not isinstance(items, list | tuple | set | frozenset):
        raise _expected("a list of strings", value)
    return tuple(map(_text, items))


def _choice(value: object, known: Sequence[str]) -> str:
    if isinstance(value, str) and value in known:
        return value
    close = nearest(value, known, 0.5) if isinstance(value, str) else None
    hint = f". Did you mean `{close}`?" if close else ""
    raise _Invalid(f"{_expected('one of ' + ', '.join(known), value)}{hint}")


def _format(value: object) -> str:
    from ax_audit.report.render import FORMATS

    return _choice(value, tuple(FORMATS))


def _reasons(value: object) -> tuple[str, ...]:
    from ax_audit.catalog import load_rule

    known = [name for name, reason in load_rule().reasons.items() if reason.result in ("fail", "warn")]
    return tuple(_choice(name, known) for name in _texts(value))


def _names(value: object) -> tuple[str, ...]:
    names = _texts(value)
    for name in names:
        if any(mark in name for mark in " ()"):
            raise _expected("a list of qualified names, such as `app.llm.ask`", name)
    return names


Check = Callable[[object], Any]

CONFIG_KEYS: Mapping[str, Check] = {
    "exclude": _texts,
    "include-tests": _switch,
    "tracked-only": _switch,
    "steps": _names,
    "checkpoints": _names,
    "resumes": _names,
    "libraries": lambda value: tuple(map(Path, _texts(value))),
    "jobs": _count,
    "no-cache": _switch,
    "tier": lambda value: _choice(value, TIERS),
    "disable": _reasons,
    "min-confidence": lambda value: _choice(value, CONFIDENCES),
    "min-impact": lambda value: _choice(value, IMPACTS),
    "ignore-suppressions": _switch,
    "baseline": _path,
    "diff": _text,
    "fail-on": lambda value: _choice(value, THRESHOLDS),
    "fail-on-warn": _switch,
    "fail-on-unread": _switch,
    "format": _format,
    "output": _path,
    "all": _switch,
    "color": lambda value: _choice(value, COLORS),
}
KEYWORDS: Mapping[str, Check] = {
    **{key.replace("-", "_"): check for key, check in CONFIG_KEYS.items()},
    "config": _path,
    "stdin_filename": _path,
    "write_baseline": _path,
}


def checked(given: Mapping[Any, object], checks: Mapping[str, Check], where: str) -> dict[str, Any]:
    """The values of `given` by their names in `Options`. None stands for a value that was not given."""
    values = {}
    for key, value in given.items():
        if key not in checks:
            raise InputError(f"{where}: unknown key `{key}`. The nearest valid one is `{nearest(str(key), checks)}`.")
        try:
            if value is not None:
                values[key.replace("-", "_")] = checks[key](value)
        except _Invalid as error:
            raise InputError(f"{where}: `{key}` {error}") from None
    return values
