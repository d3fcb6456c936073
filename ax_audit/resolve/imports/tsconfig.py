"""What `tsconfig.json` and its kin say about where modules are, once `extends` and `references` are followed."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from posixpath import dirname
from typing import Any

from ax_audit.resolve.imports.manifests import Manifests, beside, strings, table

_NAME = re.compile(r"[tj]sconfig.*\.json")
_OWN_FOLDER = "${configDir}"
_LONGEST_CHAIN = 50

# Each setting's value, and the folder of the file that gives it.
_Settings = dict[str, tuple[Any, str]]


@dataclass(frozen=True, slots=True)
class Config:
    """Every path starts at the project root. `built` and `sources` are the output folders and what they come from."""

    paths: dict[str, list[str]]
    base: list[str]
    merged: list[str]
    built: list[str]
    sources: list[str]
    included: list[str]

    def includes(self, path: str) -> bool:
        return path.startswith(tuple(pattern.partition("*")[0] for pattern in self.included))


class Configs:
    """`in_package` gives the places that a name such as `@acme/tsconfig/base.json` may mean."""

    def __init__(self, manifests: Manifests, in_package: Callable[[str, str], Iterable[str]]) -> None:
        self._manifests = manifests
        self._in_package = in_package
        self._by_folder: dict[str, list[Config]] = {}
        self._settings: dict[str, _Settings] = {}

    def at(self, folder: str) -> list[Config]:
        """The folder's main config, those that it refers to, and then any others there."""
        if folder not in self._by_folder:
            names = [name for name in self._manifests.names_in(folder) if _NAME.fullmatch(name)]
            paths = [beside(folder, name) for name in sorted(names, key=lambda name: name.count("."))]
            paths[1:1] = self._references(paths[0]) if paths else ()
            self._by_folder[folder] = [self._config(path) for path in dict.fromkeys(paths)]
        return self._by_folder[folder]

    def _references(self, path: str) -> Iterator[str]:
        """Not another package's own config, which is found from the files that it is for."""
        for name in strings(self._manifests.read(path).get("references")):
            if (found := self._file([beside(dirname(path), name)])) and not found.endswith("/tsconfig.json"):
                yield found

    def _file(self, places: Iterable[str]) -> str | None:
        spellings = (each for place in places for each in (place, f"{place}.json", beside(place, "tsconfig.json")))
        return next(
            (path for path in spellings if path in self._manifests and path.endswith((".json", ".jsonc"))), None
        )

    def _inherited(self, path: str, depth: int = 0) -> _Settings:
        if path not in self._settings and depth < _LONGEST_CHAIN:
            found = self._settings[path] = {}
            written, folder = self._manifests.read(path), dirname(path)
            for name in strings(written.get("extends")):
                places = [beside(folder, name)] if name.startswith(".") else self._in_package(path, name)
                found |= self._inherited(parent, depth + 1) if (parent := self._file(places)) else {}
            found |= {key: (value, folder) for key, value in (written | table(written, "compilerOptions")).items()}
        return self._settings.get(path, {})

    def _config(self, path: str) -> Config:
        settings = self._inherited(path)

        def placed(value: Any, folder: str) -> list[str]:
            return [
                beside(dirname(path), f".{text.removeprefix(_OWN_FOLDER)}")
                if text.startswith(_OWN_FOLDER)
                else beside(folder, text)
                for text in strings(value)
            ]

        def places(*keys: str) -> list[str]:
            return [place for key in keys if key in settings for place in placed(*settings[key])]

        base = places("baseUrl")[:1]
        aliases, folder = settings.get("paths", ({}, ""))
        return Config(
            paths={key: placed(targets, base[0] if base else folder) for key, targets in table(aliases).items()},
            base=base,
            merged=places("rootDirs"),
            built=places("outDir", "declarationDir"),
            sources=places("rootDir") or [beside(dirname(path), "src"), dirname(path)],
            included=places("include", "files"),
        )
