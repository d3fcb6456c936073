"""Results kept between scans, in the user's cache folder.

An entry is one file, named by a hash of all that it depends on, and holding a checksum and msgpack. It is written
under another name and then renamed, so a parallel run or a kill leaves it whole or absent. Any failure is a miss.
"""

import hashlib
import os
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, msgpack

from ax_audit import resident
from ax_audit._version import VERSION

FORMAT = "v1"
MAX_BYTES = 512 * 2**20

_SHARDS = 16
_DISK_BLOCK = 4096
_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n# ax-audit's cache. It is safe to delete.\n"

T = TypeVar("T")


def folder() -> str | None:
    """Where the cache lives, or None for a user with no home."""
    if chosen := os.environ.get("AX_AUDIT_CACHE_DIR"):
        return os.path.abspath(os.path.expanduser(chosen))
    usual = {"win32": os.environ.get("LOCALAPPDATA", ""), "darwin": "~/Library/Caches"}.get(sys.platform, "~/.cache")
    # A relative folder would land in the project.
    bases = filter(os.path.isabs, (os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser(usual)))
    return next((os.path.join(base, "ax-audit") for base in bases), None)


def key_of(*parts: bytes) -> str:
    digest = hashlib.sha256(VERSION.encode())
    for part in parts:
        digest.update(b"\0%d\0" % len(part))
        digest.update(part)
    return digest.hexdigest()[:40]


def key_for(*values: object) -> str:
    """For plain values and records of them, which their `repr` spells in full."""
    return key_of(repr(values).encode())


def digest_of(text: bytes) -> str:
    """Git's name for this content, so that a commit's files can be compared without being read."""
    digest = hashlib.sha1(b"blob %d\0" % len(text), usedforsecurity=False)
    digest.update(text)
    return digest.hexdigest()


def texts_under(top: Path, suffix: str) -> Iterator[bytes]:
    for parent, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(each for each in names if each.endswith(suffix)):
            with open(os.path.join(parent, name), "rb", buffering=0) as file:
                yield file.readall()


class Store:
    """Bytes or values by their keys. Call `trim` after writing. One that is not `on_disk` is only a server's memory."""

    def __init__(self, on_disk: bool = True) -> None:
        self._root = folder() if on_disk else None
        self._written: set[str] = set()
        self.is_on = self._root is not None or resident.current is not None

    def get(self, key: str, type: type[T]) -> T | None:
        if (data := self.read(key)) is not None:
            with suppress(DecodeError):
                return msgpack.decode(data, type=type)
        return None

    def put(self, key: str, value: object) -> None:
        # msgpack has no form for a path that is not valid Unicode, or for a number of over 64 bits.
        with suppress(UnicodeError, OverflowError):
            if self.is_on:
                self.write(key, msgpack.encode(value))

    def read(self, key: str) -> bytes | None:
        if (memory := resident.current) is None:
            return self._read(key)
        if (data := memory.recall(key) or self._read(key)) is not None:
            memory.hold(key, data)
        return data

    def has(self, key: str) -> bool:
        """Whether an entry is on the disk, though it may be damaged."""
        return self._root is not None and os.path.exists(os.path.join(self._root, FORMAT, key[0], key))

    def may_pass_on(self, key: str) -> bool:
        """Whether what is made from an entry may be written. What only a server has must stay off the disk."""
        return self._root is None or (resident.current is not None and resident.current.has_unsaved) or self.has(key)

    def write(self, key: str, data: bytes) -> None:
        if memory := resident.current:
            memory.hold(key, data)
        if not (memory and memory.has_unsaved):
            self._write(key, data)

    def _read(self, key: str) -> bytes | None:
        if self._root is None:
            return None
        path = os.path.join(self._root, FORMAT, key[0], key)
        try:
            with open(path, "rb", buffering=0) as file:
                entry = file.readall()
        except OSError:
            return None
        data = entry[4:]
        if entry[:4] != _checksum(key, data):
            return None
        with suppress(OSError):
            os.utime(path)
        return data

    def _write(self, key: str, data: bytes) -> None:
        if self._root is None:
            return
        shard = os.path.join(self._root, FORMAT, key[0])
        draft = os.path.join(shard, f"{os.urandom(8).hex()}.tmp")
        try:
            if shard not in self._written:
                _prepare(self._root, shard)
                self._written.add(shard)
            with open(draft, "xb") as file:
                file.write(_checksum(key, data) + data)
            os.replace(draft, os.path.join(shard, key))
        except OSError:
            with suppress(OSError):
                os.remove(draft)

    def trim(self) -> None:
        """Drop what was used longest ago. Each shard has its share of the limit, so only those written to are read."""
        while self._written:
            entries = []
            with suppress(OSError), os.scandir(self._written.pop()) as listing:
                for entry in listing:
                    with suppress(OSError):
                        status = entry.stat(follow_symlinks=False)
                        entries.append((status.st_mtime_ns, max(status.st_size, _DISK_BLOCK), entry.path))
            total = 0
            for _, size, path in sorted(entries, reverse=True):
                total += size
                if total > MAX_BYTES // _SHARDS:
                    with suppress(OSError):
                        os.remove(path)


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(4)


def _prepare(root: str, shard: str) -> None:
    # Entries quote the user's code, so they are private.
    os.makedirs(root, mode=0o700, exist_ok=True)
    entries = os.path.dirname(shard)
    os.makedirs(entries, mode=0o700, exist_ok=True)
    os.makedirs(shard, exist_ok=True)
    with suppress(FileExistsError), open(os.path.join(entries, "CACHEDIR.TAG"), "x", encoding="ascii") as tag:
        tag.write(_TAG)


def remembered(key: Sequence[bytes], type: type[T], compute: Callable[[], T]) -> T:
    """What `compute` gave for `key` before, or gives now. `key` must cover all that the value depends on."""
    store, name = Store(), key_of(b"remembered", *key)
    if (value := store.get(name, type)) is not None:
        return value
    store.put(name, value := compute())
    # Listing a full shard takes longer than most values do, so only one write in sixteen pays for it.
    if name.endswith("0"):
        store.trim()
    return value
