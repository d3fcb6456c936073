"""A team's own library files: reads them, and lays them over the catalogue for one analysis."""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import msgspec

from ax_audit.catalog import lookup
from ax_audit.catalog.loading import OWN_LIBRARIES
from ax_audit.catalog.schema import Access, Library, Runner, Step
from ax_audit.errors import InputError
from ax_audit.userfiles import read_yaml, shown

VERSION = 1
_KINDS = {
    "array": "a list, in square brackets",
    "object": "keys with values",
    "str": "text; put quotes around a number",
    "int": "a whole number",
    "bool": "`true` or `false`",
}
_PATTERN = re.compile(r"\^?(?!@\w+$)(?:[\w$#*.@/-]|\{[\w$#*.@/, -]+\})+")
# The catalogue is one for the process, so scans in several threads take turns.
_turn = threading.Lock()


def read_libraries(paths: Sequence[Path]) -> tuple[Library, ...]:
    """A folder stands for the YAML files in it."""
    found: dict[tuple[str, str], tuple[Library, Path]] = {}
    for path in dict.fromkeys(Path(os.path.realpath(file)) for given in paths for file in _files(given)):
        library = _read(path)
        _, first = found.setdefault((library.language, library.name), (library, path))
        if first != path:
            raise InputError(f"{shown(path)}: `name` is `{library.name}`, as in {shown(first)}")
    return tuple(library for library, _ in found.values())


def _files(path: Path) -> list[Path]:
    if not os.path.exists(path):
        raise InputError(f"{shown(path)}: no such file or folder, but `libraries` names it")
    files = sorted([*path.glob("*.yaml"), *path.glob("*.yml")]) if os.path.isdir(path) else [path]
    if not files or not all(map(os.path.isfile, files)):
        raise InputError(f"{shown(path)}: `libraries` takes a YAML file, or a folder of them")
    return files


def _read(path: Path) -> Library:
    where, document = shown(path), read_yaml(path)
    if not isinstance(document, dict):
        raise InputError(f"{where}: expected keys with values, such as `name` and `modules`")
    if (version := document.pop("version", VERSION)) not in (VERSION, str(VERSION)):
        raise InputError(f"{where}: `version` is {version!r}, and this ax-audit reads version {VERSION}")
    try:
        library = msgspec.convert(document, Library)
    except msgspec.ValidationError as error:
        raise InputError(f"{where}: {_explained(error)}") from None
    if not library.modules or not all(library.modules):
        raise InputError(f"{where}: `modules` must list the library's import names")
    for index, runner in enumerate(library.runs):
        if "default" not in runner.advice:
            raise InputError(f"{where}: `runs[{index}].advice` needs a `default`")
    for pattern in calls_of(library):
        if not _PATTERN.fullmatch(pattern):
            raise InputError(f"{where}: `{pattern}` is no pattern. Join names with dots, as in `Client.complete`.")
    return library


def _explained(error: msgspec.ValidationError) -> str:
    """In the words of YAML, since a user of the installed package does not have the schema at hand."""
    what, _, at = str(error).partition(" - at ")
    key = at.strip("`").removeprefix("$").lstrip(".")
    subject = f"`{key}`" if key else "the file"
    if found := re.fullmatch(r"Object contains unknown field `(.*)`", what, re.DOTALL):
        return f"unknown key `{found[1]}`. The keys of {subject} are {', '.join(_fields(_type_at(key)))}."
    if found := re.fullmatch(r"Invalid enum value '?(.*?)'?", what, re.DOTALL):
        return f"{subject} is `{found[1]}`, and must be one of {', '.join(sorted(get_args(_type_at(key))))}"
    if found := re.fullmatch(r"Object missing required field (`.*`)", what):
        return f"{subject} needs the key {found[1]}"
    if (found := re.match(r"Expected `(\w+)( \| null)?`, got", what)) and found[1] in _KINDS:
        return f"{subject} must be {_KINDS[found[1]]}"
    return f"{subject} is not valid: {what[:1].lower()}{what[1:]}"


def _type_at(path: str) -> Any:
    """What the schema has at a place such as `runs[0].store`."""
    kind: Any = Library
    for name in re.findall(r"[a-z-]+", path):
        kind = _fields(kind)[name]
        # `tuple[Runner, ...]` and `Engine | None`
        kind = next((each for each in get_args(kind) if hasattr(each, "__struct_fields__")), kind)
    return kind


def _fields(kind: Any) -> dict[str, Any]:
    return {field.encode_name: field.type for field in msgspec.structs.fields(kind)}


def calls_of(library: Library) -> list[str]:
    """The patterns by which a program's steps, stores, runs and workflows are known."""
    entries: list[Step | Access | Runner] = [*library.steps, *library.stores, *library.runs]
    marks = (library.engine.workflow, library.engine.unit) if library.engine else ()
    return [
        *(pattern for entry in entries for pattern in entry.call),
        *(pattern for runner in library.runs for pattern in runner.start),
        *(pattern for each in marks for pattern in (*each.calls, *each.decorators, *each.bases)),
    ]


@contextmanager
def using(libraries: Sequence[Library]) -> Iterator[None]:
    """Until the block ends, `load_libraries` and every look-up know these libraries too."""
    with _turn:
        _set(libraries)
        try:
            yield
        finally:
            _set(())


def _set(libraries: Sequence[Library]) -> None:
    if libraries or OWN_LIBRARIES:
        OWN_LIBRARIES[:] = libraries
        for member in vars(lookup).values():
            if hasattr(member, "cache_clear") and member.__module__ == lookup.__name__:
                member.cache_clear()
