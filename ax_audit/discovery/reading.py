"""Reads one file, or says why not. Nothing here can block on a pipe or load a huge file."""

import os
import stat

from ax_audit.errors import cause
from ax_audit.model import Problem
from ax_audit.syntax.decoding import Unreadable, decode_source

MAX_BYTES = 2 * 1024 * 1024


def read_file(absolute: str, path: str) -> bytes | Problem:
    try:
        status = os.stat(absolute)
        if not stat.S_ISREG(status.st_mode):
            return Problem(path, 1, "unreadable", "not a regular file")
        if status.st_size > MAX_BYTES:
            return _too_large(path)
        with open(absolute, "rb", buffering=0) as stream:
            return decoded(path, stream.read())
    except OSError as error:
        is_dead_link = isinstance(error, FileNotFoundError) and os.path.islink(absolute)
        return Problem(path, 1, "unreadable", "a link to a file that does not exist" if is_dead_link else cause(error))


def decoded(path: str, raw: bytes) -> bytes | Problem:
    if len(raw) > MAX_BYTES:
        return _too_large(path)
    try:
        return decode_source(path, raw)
    except Unreadable as error:
        return Problem(path, 1, error.kind, error.message)


def _too_large(path: str) -> Problem:
    return Problem(path, 1, "too-large", "over the limit of 2 MB")
