"""Knows a file again by its metadata, so that its text is read only if something needs it.

Besides the size and the time of the last write, which a program can set, the stamp has the inode and the time of its
last change, which none can. On Windows that is the time of creation, so there every file is read.
"""

import os
import sys
import time
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from ax_audit import resident
from ax_audit.cache import Store, digest_of, key_for
from ax_audit.catalog.basis import code_version
from ax_audit.discovery import kinds
from ax_audit.discovery.reading import read_file
from ax_audit.model import Problem, SourceFile

Stamp = tuple[int, int, int, int]

_SECOND = 10**9
# A second edit within one tick of the file system's clock leaves the same stamp, so a young stamp proves nothing.
_FINE_TICK, _COARSE_TICK = _SECOND // 10, 3 * _SECOND


def stamp_of(path: str) -> Stamp | None:
    """None where the next edit might not change it. Take it before reading."""
    now = time.time_ns()
    try:
        status = os.stat(path)
    except OSError:
        return None
    changed = status.st_ctime_ns
    if sys.platform == "win32" or now - changed < (_FINE_TICK if changed % _SECOND else _COARSE_TICK):
        return None
    return status.st_size, status.st_mtime_ns, changed, status.st_ino


class Summary(Struct, array_like=True, gc=False):
    """All that discovery needs of a file's text. `configs` are the names of the JSON files that it builds on."""

    digest: str
    cells: tuple[tuple[int, int], ...]
    is_test: bool
    is_minified: bool
    configs: list[str]


def summarised(source: SourceFile | Problem) -> tuple[SourceFile, Summary] | Problem:
    if isinstance(source, Problem):
        return source
    name = source.path.rpartition("/")[2]
    is_manifest = name.endswith(kinds.JSON) and not kinds.is_version_list(name)
    configs = sorted(kinds.configs_named(source.text)) if is_manifest else []
    return source, Summary(source.digest, source.cells, source.is_test, kinds.is_minified(name, source.text), configs)


class _Unopened(SourceFile):
    """A file whose digest is known. If it has changed by the time that it is read, so does its digest."""

    absolute: str

    @cached_property
    def text(self) -> bytes:
        source = read_file(self.absolute, self.path)
        text = source.text if isinstance(source, SourceFile) else b""
        vars(self)["digest"] = digest_of(text)
        return text


def _unopened(absolute: str, path: str, summary: Summary) -> SourceFile:
    source = object.__new__(_Unopened)
    known = {"digest": summary.digest, "cells": summary.cells, "is_test": summary.is_test}
    vars(source).update(known, absolute=absolute, path=path, reported=False)
    return source


class Reader:
    """Reads the files of one project. Call `keep` afterwards."""

    def __init__(self, root: Path, *, cache: bool) -> None:
        self._prefix, self._store = os.path.join(root, ""), Store(cache)
        self._key = key_for("stamps", code_version(), self._prefix)
        self._before = self._store.get(self._key, dict[str, tuple[Stamp, Summary]]) or {}
        self._now: dict[str, tuple[Stamp, Summary]] = {}
        self._opened: dict[str, SourceFile] = resident.kept(self._key, dict)

    def read(self, path: str) -> tuple[SourceFile, Summary] | Problem:
        absolute = self._prefix + path
        stamp = stamp_of(absolute) if self._store.is_on and resident.buffer(absolute) is None else None
        if stamp and (known := self._before.get(path)) and known[0] == stamp:
            source, summary = self._opened.get(path), known[1]
            if source is None or (source.digest, source.cells) != (summary.digest, summary.cells):
                source = _unopened(absolute, path, summary)
        elif isinstance(found := summarised(read_file(absolute, path)), Problem):
            return found
        else:
            source, summary = found
        if stamp:
            self._now[path], self._opened[path] = (stamp, summary), source
        return source, summary

    def keep(self) -> None:
        for path in self._opened.keys() - self._now.keys():
            del self._opened[path]
        if self._now != self._before:
            self._store.put(self._key, self._now)
