"""Answers what `rules/` knows about a call's path, or about a bare name."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache

from msgspec import to_builtins

from ax_audit.catalog.loading import load_libraries, load_rule
from ax_audit.catalog.patterns import Path, last_names, matches, names_in
from ax_audit.catalog.schema import Access, Command, Library, Patterns, Runner, Step
from ax_audit.syntax.facts import Expr, Record

# In a path, a run of names that no pattern mentions.
OTHER = "_"
_WORD_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


@cache
def snake(name: str) -> str:
    return (name if name.islower() else _WORD_BOUNDARY.sub("_", name).lower()).strip("_#$")


@cache
def expression(topic: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{each})" for each in load_rule().vocabulary[topic]))


@cache
def named(topic: str, name: str) -> bool:
    """Whether `name` belongs to a topic of the vocabulary."""
    return expression(topic).fullmatch(snake(name)) is not None


@cache
def is_model_module(module: str) -> bool:
    return named("model-modules", re.sub(r"\W", "_", module))


@cache
def _libraries_under(language: str, top: str) -> tuple[tuple[Library, list[str]], ...]:
    """The libraries, with each of their modules, whose import name starts with `top`."""
    return tuple(each for each in _modules(language) if _fits(top, each[1][0]))


@cache
def _modules(language: str) -> list[tuple[Library, list[str]]]:
    libraries = (each for each in load_libraries() if each.language == language)
    return [(each, module.split("." if language == "python" else "/")) for each in libraries for module in each.modules]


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


def _any_of(wildcards: Iterable[str]) -> re.Pattern[str] | None:
    options = [re.escape(wildcard).replace(r"\*", ".*") for wildcard in sorted(wildcards)]
    return re.compile("|".join(options)) if options else None


@cache
def _wildcards(language: str, name: str) -> re.Pattern[str] | None:
    return _any_of(word for word in _words(language, name) if "*" in word and word.strip("*"))


@cache
def _words(language: str, name: str) -> frozenset[str]:
    return frozenset(word for text in _patterns_in(to_builtins(_library(language, name))) for word in names_in(text))


def _library(language: str, name: str) -> Library:
    return next(each for each in load_libraries() if (each.language, each.name) == (language, name))


def _patterns_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from () if key.startswith("advice") else _patterns_in([key, item])
    elif isinstance(value, list | tuple):
        yield from (text for item in value for text in _patterns_in(item))
    elif isinstance(value, str):
        yield value


@cache
def is_mentioned(language: str, head: Path, name: str) -> bool:
    """Whether a name can make a difference to any pattern of the libraries that a path starts in."""
    for library, _ in libraries_of(language, head):
        wildcards = _wildcards(language, library.name)
        if name in _words(language, library.name) or (wildcards and wildcards.fullmatch(name)):
            return True
    return False


@dataclass(slots=True)
class Known:
    """What the catalogue says about calling one path."""

    path: Path
    libraries: tuple[tuple[Library, int], ...]
    steps: list[tuple[Library, Step]] = field(default_factory=list)
    access: Access | None = None
    builds: list[tuple[Library, Runner]] = field(default_factory=list)
    starts: list[tuple[Library, Runner]] = field(default_factory=list)
    roles: set[str] = field(default_factory=set)
    _fitting: dict[Patterns, bool] = field(default_factory=dict)

    @property
    def is_library(self) -> bool:
        """Whether the path lies in a catalogued library. A global that the catalogue says nothing of does not."""
        return bool(self.libraries and (self.path[0] != "builtins" or self.steps or self.access or self.roles))

    @property
    def is_listed(self) -> bool:
        """Whether the catalogue says what the call does."""
        return bool(self.steps or self.access or self.starts or self.builds or self.roles)

    def makes_id(self, args: Sequence[Expr], keywords: Iterable[str]) -> bool:
        """Whether a call makes up an id: it is given none, and has no argument that may hide one."""
        entries = [each for library, _ in self.libraries for each in library.new_ids if self.fits(each.call)]
        if not entries or not all(isinstance(each, Record) and not each.rest for each in args):
            return False
        options = {*keywords, *(name for each in args if isinstance(each, Record) for name in each.fields)}
        return any(options.isdisjoint(each.unless) for each in entries)

    def fits(self, patterns: Patterns) -> bool:
        if (found := self._fitting.get(patterns)) is None:
            lengths = [length for _, length in self.libraries] or [1]
            found = self._fitting[patterns] = any(matches(patterns, self.path, length) for length in lengths)
        return found


_ROLES: dict[str, Callable[[Library], Iterable[str]]] = {
    "wraps": lambda library: library.wraps,
    "tools": lambda library: library.tools,
    "fan-outs": lambda library: library.fan_outs,
    "spawns": lambda library: library.spawns,
    "hosts": lambda library: [each for runner in library.runs for each in (*runner.host.calls, *runner.listeners)],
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


def _starts(runner: Runner, path: Path, length: int) -> bool:
    """A start that is a bare name, such as `invoke`, counts only on what the runner's own call built."""
    if not runner.start:
        return matches(runner.call, path, length)
    if matches([pattern for pattern in runner.start if "." in pattern], path, length):
        return True
    is_built = any(matches(runner.call, path[:end], length) for end in range(1, len(path)))
    return is_built and matches(runner.start, path, length)


@cache
def _roles_in(language: str, name: str) -> list[tuple[str, Patterns]]:
    listed = ((role, tuple(patterns(_library(language, name)))) for role, patterns in _ROLES.items())
    return [each for each in listed if each[1]]


@cache
def look_up(language: str, path: Path) -> Known:
    known = Known(path, libraries_of(language, path[:4]))
    for library, length in known.libraries:
        known.steps += [(library, step) for step in library.steps if matches(step.call, path, length)]
        known.access = known.access or next((a for a in library.stores if matches(a.call, path, length)), None)
        for runner in library.runs:
            if matches(runner.call, path, length):
                known.builds.append((library, runner))
            if _starts(runner, path, length):
                known.starts.append((library, runner))
        roles = _roles_in(language, library.name)
        known.roles.update(role for role, patterns in roles if matches(patterns, path, length))
    return known


@cache
def member_path(language: str, path: Path, name: str, was_called: bool) -> Path:
    if was_called and not is_mentioned(language, path[:4], name) and "proxies" not in look_up(language, path).roles:
        name = OTHER
    return path if was_called and path[-1] == name else (*path, name)


@cache
def commands() -> dict[str, Command]:
    """Agents' command lines, by their programs."""
    return {each.program: each for library in reversed(load_libraries()) for each in library.commands}


@cache
def _command_patterns() -> list[tuple[re.Pattern[bytes], re.Pattern[bytes]]]:
    def either(words: Iterable[str]) -> bytes:
        return "|".join(map(re.escape, words)).encode()

    return [
        (
            re.compile(rb"""%b(?<=["'`/ ]%b)["'` ]""" % (either([program]), either([program]))),
            re.compile(rb"""["' ](%b)["'` =]""" % either(command.words)),
        )
        for command in commands().values()
        for program in (command.program, *command.known_by)
    ]


def names_command(text: bytes) -> bool:
    """Whether a file's bytes have both an agent's program and one of its words."""
    return any(program.search(text) and words.search(text) for program, words in _command_patterns())


class Names:
    """The names that a `step`, `access` or `unit` of some libraries can end in."""

    def __init__(self, part: str, libraries: Iterable[Library]) -> None:
        self._exact, wildcards = last_names(pattern for library in libraries for pattern in _calls_of(library, part))
        self._wildcards = _any_of(wildcards)

    def __contains__(self, name: str) -> bool:
        return name in self._exact or bool(self._wildcards and self._wildcards.fullmatch(name))


def _calls_of(library: Library, part: str) -> Iterator[str]:
    if part == "access":
        yield from (pattern for access in library.stores for pattern in access.call)
        return
    if library.engine:
        yield from ("*",) if library.engine.proxies and part == "step" else library.engine.unit.calls
    if part == "step":
        yield from (pattern for step in library.steps for pattern in step.call)
        yield from (pattern for runner in library.runs for pattern in (*runner.call, *runner.start, *runner.nodes))
        yield from (pattern for access in library.stores if access.does == "request" for pattern in access.call)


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
