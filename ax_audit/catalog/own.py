"""A team's own library files: reads them, and lays them over the catalogue for one analysis."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from ax_audit.catalog import lookup
from ax_audit.catalog.loading import OWN_LIBRARIES
from ax_audit.catalog.schema import Library
from ax_audit.errors import InputError
from ax_audit.userfiles import read_yaml, shown

VERSION = 1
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
        what, _, key = str(error).partition(" - at ")
        key = f" in {key.replace('$.', '')}" if key else ""
        raise InputError(f"{where}: not a valid library file{key}: {what[:1].lower()}{what[1:]}") from None
    if not library.modules or not all(library.modules):
        raise InputError(f"{where}: `modules` must list the library's import names")
    for index, runner in enumerate(library.runs):
        if "default" not in runner.advice:
            raise InputError(f"{where}: `runs[{index}].advice` needs a `default`")
    return library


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
