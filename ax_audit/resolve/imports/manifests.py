"""Reads the JSON files that say how sources fit together."""

import json
import re
from collections.abc import Mapping
from posixpath import basename, dirname, join, normpath
from typing import Any

from ax_audit.model import Problem

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENTS = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMAS = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")


def beside(folder: str, relative: str) -> str:
    """`relative` as seen from `folder`. The project root is the empty string."""
    path = normpath(join(folder, relative))
    return "" if path == "." else path


def ancestors(path: str) -> list[str]:
    """The folders that hold `path`, nearest first."""
    folders = []
    while path:
        path = dirname(path)
        folders.append(path)
    return folders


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
    def __init__(self, texts: Mapping[str, bytes]) -> None:
        self._texts = texts
        self._parsed: dict[str, dict[str, Any]] = {}
        self.problems: dict[str, Problem] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._texts

    def paths(self, name: str) -> list[str]:
        return [path for path in self._texts if basename(path) == name]

    def read(self, path: str) -> dict[str, Any]:
        """The file's top-level object. Comments and trailing commas are allowed, as in `tsconfig.json`."""
        if path not in self._parsed:
            text = self._texts.get(path, b"").decode()
            text = _COMMENTS.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
            text = _TRAILING_COMMAS.sub(lambda found: found[1] or "", text)
            try:
                self._parsed[path] = table(json.loads(text if text.strip() else "{}"))
            except (ValueError, RecursionError) as error:
                self._parsed[path] = {}
                cause = f"not valid JSON ({getattr(error, 'msg', 'nested too deeply')}), so its settings are not used"
                self.problems[path] = Problem(path, getattr(error, "lineno", 1), "syntax-error", cause)
        return self._parsed[path]
