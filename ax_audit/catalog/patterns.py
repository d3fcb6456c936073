"""Matches the patterns of `rules/` against the path of a call. schema.py describes their syntax."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache

Path = tuple[str, ...]
# The exact names and the wildcards that one segment allows. `None` is `**`.
_Segment = tuple[frozenset[str], tuple[str, ...]] | None

_BRACES = re.compile(r"\{([^{}]*)\}")
_DOTTED_BRACES = re.compile(r"\{([^{}]*\.[^{}]*)\}")


def _expand(text: str, braces: re.Pattern[str]) -> list[str]:
    if not (found := braces.search(text)):
        return [text]
    before, after = text[: found.start()], text[found.end() :]
    return [each for option in found[1].split(",") for each in _expand(before + option.strip() + after, braces)]


@cache
def _segment(text: str) -> _Segment:
    if text == "**":
        return None
    names = _expand(text, _BRACES)
    return frozenset(name for name in names if "*" not in name), tuple(name for name in names if "*" in name)


@cache
def _parse(pattern: str) -> tuple[tuple[bool, tuple[_Segment, ...]], ...]:
    return tuple(
        (text.startswith("^"), tuple(map(_segment, text.lstrip("^").split("."))))
        for text in _expand(pattern, _DOTTED_BRACES)
    )


def _allows(segment: _Segment, name: str) -> bool:
    return segment is None or name in segment[0] or any(fnmatchcase(name, wildcard) for wildcard in segment[1])


def _ends_with(path: Path, segments: tuple[_Segment, ...], whole: bool) -> bool:
    if not segments:
        return not (whole and path)
    if segments[-1] is None:
        return any(_ends_with(path[:end], segments[:-1], whole) for end in range(len(path) + 1))
    return bool(path) and _allows(segments[-1], path[-1]) and _ends_with(path[:-1], segments[:-1], whole)


def matches(patterns: Iterable[str], path: Path, module_length: int = 1) -> bool:
    """Whether any pattern fits `path`, whose first `module_length` names are the library's module."""
    if not patterns:
        return False
    parsed = _ending_in(tuple(patterns))
    for anchored, segments in (*parsed.get(path[-1] if path else "", ()), *parsed.get("*", ())):
        if _ends_with(path[module_length:] if anchored else path, segments, anchored):
            return True
    return False


@cache
def _ending_in(patterns: tuple[str, ...]) -> dict[str, list[tuple[bool, tuple[_Segment, ...]]]]:
    """The patterns by each name that they can end in, and under `*` those that end in a wildcard."""
    found: dict[str, list[tuple[bool, tuple[_Segment, ...]]]] = {}
    for anchored, segments in (each for pattern in patterns for each in _parse(pattern)):
        last = segments[-1]
        for name in ["*"] if last is None or last[1] else last[0]:
            found.setdefault(name, []).append((anchored, segments))
    return found


def last_names(patterns: Iterable[str]) -> tuple[set[str], set[str]]:
    """The exact names, and the wildcards, that a matching call can end in."""
    exact: set[str] = set()
    wildcards: set[str] = set()
    for pattern in patterns:
        for _, segments in _parse(pattern):
            names, globs = segments[-1] or (frozenset(), ("*",))
            exact |= names
            wildcards.update(globs)
    return exact, wildcards


def names_in(pattern: str) -> set[str]:
    """Every name and wildcard that a pattern has, in any place."""
    return {
        name
        for text in _expand(pattern.lstrip("^"), _DOTTED_BRACES)
        for part in text.split(".")
        for name in _expand(part, _BRACES)
    }
