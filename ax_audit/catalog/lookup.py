"""Answers what `rules/` knows about a call's path, or about a bare name."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache

from ax_audit.catalog.loading import load_libraries, load_rule
from ax_audit.catalog.patterns import Path, last_names, matches
from ax_audit.catalog.schema import Access, Library, Patterns, Runner, Step

_WORD_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


@cache
def snake(name: str) -> str:
    return _WORD_BOUNDARY.sub("_", name).lower().strip("_#$")


@cache
def expression(topic: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{each})" for each in load_rule().vocabulary[topic]))


@cache
def named(topic: str, name: str) -> bool:
    """Whether `name` belongs to a topic of the vocabulary."""
    return expression(topic).fullmatch(snake(name)) is not None


@cache
def _libraries_under(language: str, top: str) -> tuple[tuple[Library, list[str]], ...]:
    """The libraries, with each of their modules, whose import name starts with `top`."""
    found = []
    for library in load_libraries():
        if library.language == language:
            for module in library.modules:
                parts = module.split("." if language == "python" else "/")
                if _fits(top, parts[0]):
                    found.append((library, parts))
    return tuple(found)


def _fits(name: str, wanted: str) -> bool:
    return name == wanted or ("*" in wanted and fnmatchcase(name, wanted))


@cache
def libraries_of(language: str, path: Path) -> tuple[tuple[Library, int], ...]:
    """The libraries that `path` is in, each with the number of names that its module takes."""
    names = list(path) if language == "python" else path[0].split("/")
    found = {
        library.name: (library, len(parts) if language == "python" else 1)
        for library, parts in _libraries_under(language, names[0])
        if len(names) >= len(parts) and all(map(_fits, names, parts))
    }
    return tuple(found.values())


@dataclass(slots=True)
class Known:
    """What the catalogue says about calling one path."""

    path: Path
    libraries: tuple[tuple[Library, int], ...]
    step: tuple[Library, Step] | None = None
    access: Access | None = None
    builds: list[tuple[Library, Runner]] = field(default_factory=list)
    starts: list[tuple[Library, Runner]] = field(default_factory=list)
    roles: set[str] = field(default_factory=set)

    def fits(self, patterns: Patterns) -> bool:
        return any(matches(patterns, self.path, length) for _, length in self.libraries or [(None, 1)])


_ROLES: dict[str, Callable[[Library], Iterable[str]]] = {
    "wraps": lambda library: library.wraps,
    "tools": lambda library: library.tools,
    "fan-outs": lambda library: library.fan_outs,
    "waits": lambda library: library.waits,
    "queues": lambda library: library.queues,
    "sends": lambda library: library.sends,
    "fresh": lambda library: library.fresh,
    "temporary": lambda library: library.temporary,
    "deadlines": lambda library: library.deadlines,
    "nodes": lambda library: [pattern for runner in library.runs for pattern in runner.nodes],
    "workflow": lambda library: library.engine.workflow.calls if library.engine else (),
    "unit": lambda library: library.engine.unit.calls if library.engine else (),
    "proxies": lambda library: library.engine.proxies if library.engine else (),
}


@cache
def look_up(language: str, path: Path) -> Known:
    known = Known(path, libraries_of(language, path[:4]))
    for library, length in known.libraries:
        known.step = known.step or next(((library, s) for s in library.steps if matches(s.call, path, length)), None)
        known.access = known.access or next((a for a in library.stores if matches(a.call, path, length)), None)
        for runner in library.runs:
            if matches(runner.call, path, length):
                known.builds.append((library, runner))
            if matches(runner.start or runner.call, path, length):
                known.starts.append((library, runner))
        known.roles.update(role for role, listed in _ROLES.items() if matches(listed(library), path, length))
    return known


@cache
def _distinctive_accesses(language: str) -> dict[str, list[Access]]:
    found: dict[str, list[Access]] = {}
    for library in load_libraries():
        for access in library.stores:
            if access.anywhere and library.language == language:
                for name in last_names(access.call)[0]:
                    found.setdefault(name, []).append(access)
    return found


def distinctive_access(language: str, name: str) -> Access | None:
    """The store access that a method of this name is, whatever it is called on."""
    return next(iter(_distinctive_accesses(language).get(name, ())), None)
