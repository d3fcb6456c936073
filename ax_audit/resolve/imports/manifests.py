"""Reads the files that say how sources fit together."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from posixpath import basename, dirname, normpath
from typing import Any

from ax_audit.model import Problem

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENTS = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMAS = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")


def beside(folder: str, relative: str) -> str:
    """`relative` as seen from `folder`. The project root is the empty string."""
    path = normpath(f"{folder}/{relative}" if folder and relative[:1] != "/" else relative)
    return "" if path == "." else path


def ancestors(path: str) -> list[str]:
    """The folders that hold `path`, nearest first."""
    folders = []
    while path.strip("/"):
        path = path.rpartition("/")[0] if path[0] != "/" else dirname(path)
        folders.append(path)
    return folders


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """How many items two sequences start with alike."""
    pairs = list(zip(one, other, strict=False))
    return next((at for at, (mine, theirs) in enumerate(pairs) if mine != theirs), len(pairs))


def nearest_first(folders: Sequence[str], path: str) -> list[str]:
    return sorted(folders, key=lambda folder: -shared_length(folder.split("/"), path.split("/")))


def table(value: Any, *keys: str) -> dict[str, Any]:
    """The object under `keys`, or an empty one where a manifest has something else there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    """Every string in a JSON value."""
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in strings(item)]
    return [value] if isinstance(value, str) else []


class Manifests:
    """`texts` has the sources too: a bundler's config is code, and a module's text says what it offers."""

    def __init__(self, texts: Mapping[str, bytes]) -> None:
        self._texts = texts
        self._parsed: dict[str, dict[str, Any]] = {}
        self.problems: dict[str, Problem] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._texts

    def paths(self, name: str) -> list[str]:
        return [path for path in self._texts if basename(path) == name]

    def names_in(self, folder: str) -> list[str]:
        return self._listing.get(folder, [])

    @cached_property
    def _listing(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for path in sorted(self._texts):
            names.setdefault(dirname(path), []).append(basename(path))
        return names

    def text(self, path: str) -> bytes:
        return self._texts.get(path, b"")

    def read(self, path: str) -> dict[str, Any]:
        """The top-level object of a JSON or TOML file, or an empty one where there is none."""
        if path not in self._parsed:
            text = self.text(path).decode()
            self._parsed[path] = _toml(text) if path.endswith(".toml") else self._json(path, text)
        return self._parsed[path]

    def _json(self, path: str, text: str) -> dict[str, Any]:
        """Comments and trailing commas are allowed, as in `tsconfig.json`."""
        text = _COMMENTS.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
        text = _TRAILING_COMMAS.sub(lambda found: found[1] or "", text)
        try:
            return table(json.loads(text if text.strip() else "{}"))
        except (ValueError, RecursionError) as error:
            cause = f"not valid JSON ({getattr(error, 'msg', 'nested too deeply')}), so its settings are not used"
            self.problems[path] = Problem(path, getattr(error, "lineno", 1), "syntax-error", cause)
            return {}


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):  # only a hint is lost: a package's name, or a library's version
        return {}
