"""Reads one file, or says why not. Nothing here can block on a pipe or load a huge file."""

import os
import stat

from ax_audit import resident
from ax_audit.discovery import kinds
from ax_audit.discovery.components import scripts_of
from ax_audit.discovery.notebooks import code_of
from ax_audit.errors import cause
from ax_audit.model import Problem, SourceFile
from ax_audit.syntax.decoding import Unreadable, decode_source

MAX_BYTES = 2 * 1024 * 1024
# Most of a notebook is its outputs.
_MAX_NOTEBOOK_BYTES = 64 * 1024 * 1024


def size_limit(path: str) -> int:
    return _MAX_NOTEBOOK_BYTES if path.endswith(kinds.NOTEBOOK) else MAX_BYTES


def read_file(absolute: str, path: str) -> SourceFile | Problem:
    """An editor's text of the file comes before the disk's."""
    return _on_disk(absolute, path) if (raw := resident.buffer(absolute)) is None else source_of(path, raw)


def is_saved(absolute: str) -> bool:
    return read_file(absolute, absolute) == _on_disk(absolute, absolute)


def _on_disk(absolute: str, path: str) -> SourceFile | Problem:
    try:
        status = os.stat(absolute)
        if not stat.S_ISREG(status.st_mode):
            return Problem(path, 1, "unreadable", "not a regular file")
        if status.st_size > size_limit(path):
            return _too_large(path, size_limit(path))
        with open(absolute, "rb", buffering=0) as stream:
            return source_of(path, stream.read())
    except OSError as error:
        is_dead_link = isinstance(error, FileNotFoundError) and os.path.islink(absolute)
        return Problem(path, 1, "unreadable", "a link to a file that does not exist" if is_dead_link else cause(error))


def source_of(path: str, raw: bytes) -> SourceFile | Problem:
    """What the analysis gets of a file's content: of a notebook or a component, only the code."""
    if len(raw) > size_limit(path):
        return _too_large(path, size_limit(path))
    try:
        text = decode_source(path, raw)
        text, cells = code_of(text) if path.endswith(kinds.NOTEBOOK) else (text, ())
    except Unreadable as error:
        return Problem(path, 1, error.kind, error.message)
    if cells and len(text) > MAX_BYTES:
        return _too_large(path, MAX_BYTES)
    text = scripts_of(text) if path.endswith(kinds.COMPONENTS) else text
    return SourceFile(path, text, is_test=kinds.is_test(path), cells=cells)


def decoded(path: str, raw: bytes) -> bytes | Problem:
    source = source_of(path, raw)
    return source if isinstance(source, Problem) else source.text


def _too_large(path: str, limit: int) -> Problem:
    return Problem(path, 1, "too-large", f"over the limit of {limit >> 20} MB")
