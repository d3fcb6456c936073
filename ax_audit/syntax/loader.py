"""Hands out the facts of a project's files: from the cache, from this process, or from a pool."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import DecodeError, msgpack

from ax_audit import resident
from ax_audit.cache import Store, digest_of, key_of, texts_under
from ax_audit.syntax.facts import Fault, FileFacts
from ax_audit.syntax.packing import dialect, pack, unpack, unread
from ax_audit.syntax.worker import Request, perform

if TYPE_CHECKING:
    from ax_audit.syntax.head_start import HeadStart
    from ax_audit.syntax.pool import Pool

SECONDS_PER_FILE = 20.0
SECONDS_PER_OPINION = 8.0
# A worker starts in about the time that it takes to lower this much.
BYTES_PER_WORKER = 300_000
# Parsers take more than linear time on some input, so a larger file is read where it can be stopped.
MAX_BYTES_IN_PROCESS = 128_000

# Below this, a head start saves less than it costs.
BYTES_FOR_HEAD_START = 100_000
# Up to here, this process and the head start finish before new workers would.
BYTES_FOR_TWO = 3_000_000

_MAX_DEFAULT_JOBS = 8
# Views seldom lie in a group that takes a step.
_LIKELIEST_FIRST = ("python", "typescript", "tsx", "component")
_PARSERS = ("libcst", "tree_sitter", "tree_sitter_python", "tree_sitter_typescript")
_FAULTS_OF_THE_MOMENT = (b"out-of-memory", b"internal-error")


class Loader:
    """Lowers each file at most once. `progress` is told how many files are done, of those asked for so far.

    With `digests`, a file that the cache knows is not read. `had_mishap` says that some facts may differ next time.
    """

    def __init__(
        self,
        files: Mapping[str, bytes],
        digests: Mapping[str, str] | None = None,
        *,
        jobs: int | None = None,
        cache: bool = True,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self._files, self._digests = files, digests
        self.had_mishap = False
        self._jobs = jobs or min(_processors(), _MAX_DEFAULT_JOBS)
        self._store = Store(cache)
        self._progress = progress
        self._asked: set[str] = set()
        self._packed: dict[str, bytes] = {}
        self._facts: dict[str, FileFacts] = {}
        self._versions: dict[str, str] = {}
        self._pool: Pool | None = None
        self._head_start: HeadStart | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._head_start is not None:
            self._head_start.stop()
        if self._pool is not None:
            self._pool.close()
        self._store.trim()

    def expect(self, paths: Iterable[str]) -> None:
        """Starts on files that the next `prefetch` may ask for. One that it does not leaves no trace."""
        # A server would start again, at each edit, on the files that it never needs.
        if self._jobs == 1 or resident.current:
            return
        small = (path for path in paths if len(self._files[path]) <= MAX_BYTES_IN_PROCESS)
        new = (path for path in small if not self._store.has(self._key(dialect(path), path, self._digests)))
        requests: list[Request] = [("lower", path, self._files[path]) for path in new]
        if sum(len(text) for _, _, text in requests) >= BYTES_FOR_HEAD_START:
            from ax_audit.syntax.head_start import HeadStart

            requests.sort(key=lambda request: _LIKELIEST_FIRST.index(dialect(request[1])))
            self._head_start = HeadStart(requests)

    def prefetch(self, paths: Iterable[str]) -> None:
        """Find these files in the cache, or else lower them now, in parallel if that pays."""
        missing = []
        for path in dict.fromkeys(paths):
            self._asked.add(path)
            if path not in self._packed and path not in self._facts:
                if entry := self._store.read(key := self._key(dialect(path), path, self._digests)):
                    self._packed[path], self._versions[path] = entry[_text_end(entry) :], key
                else:
                    missing.append(path)
        total = len(self._asked)
        for done, (path, packed, is_final) in enumerate(self._lowered(missing), total - len(missing) + 1):
            self._packed[path] = packed
            # A fault is the last field, so its kind is near the end.
            is_final = is_final and not any(kind in packed[-1000:] for kind in _FAULTS_OF_THE_MOMENT)
            self.had_mishap |= not is_final
            if is_final and self._store.is_on:
                # By the text that was lowered, which is newer than its digest if the file has changed meanwhile.
                text, self._versions[path] = self._files[path], self._key(dialect(path), path)
                self._store.write(self._versions[path], len(text).to_bytes(4) + text + packed)
            resident.give_way()
            if self._progress is not None:
                self._progress(done, total)

    def get(self, path: str) -> FileFacts:
        """Always decoded from msgpack, so that facts share no objects, wherever they came from."""
        if (facts := self._facts.get(path)) is not None:
            return facts
        self.prefetch([path])
        try:
            facts = unpack(self._packed[path])
        except DecodeError:
            [(_, packed, _)] = self._lowered([path])
            facts = unpack(packed)
        if facts.fault is not None and facts.fault.kind == "syntax-error" and dialect(path) == "python":
            facts.fault = self._second_opinion(path, facts.fault)
        self._facts[path] = facts
        if self._store.is_on and not self.had_mishap:
            del self._packed[path]
        return facts

    def version(self, path: str) -> object:
        """Equal for two loaders only if they give the same facts."""
        self.prefetch([path])
        # The second opinion on a syntax error may end in a mishap too.
        is_doubtful = b"syntax-error" in self._packed.get(path, b"syntax-error")[-1000:]
        return object() if is_doubtful or path not in self._versions else self._versions[path]

    def forget(self) -> None:
        """Leaves only the packed form of the facts, which is far smaller, in the cache or else here."""
        self._facts.clear()

    def _key(self, purpose: str, path: str, digests: Mapping[str, str] | None = None) -> str:
        if not self._store.is_on:
            return ""
        return _key(purpose, digests[path] if digests else digest_of(self._files[path]))

    def _lowered(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes, bool]]:
        """Each path, its packed facts, and whether they come from its text and not from a mishap."""
        early, self._head_start = self._head_start, None
        try:
            requests: list[Request] = []
            for path in paths:
                if packed := early and early.facts(path):
                    yield path, packed, True
                else:
                    requests.append(("lower", path, self._files[path]))
            yield from self._shared_out(requests, early)
        finally:
            if early:
                early.stop()

    def _shared_out(self, requests: list[Request], early: HeadStart | None) -> Iterator[tuple[str, bytes, bool]]:
        requests.sort(key=lambda request: len(request[2]), reverse=True)
        size = sum(len(text) for _, _, text in requests)
        jobs = 1 if early and size < BYTES_FOR_TWO else min(self._jobs, size // BYTES_PER_WORKER)
        if early and jobs > 1:
            early.stop()
        remote = [request for request in requests if jobs > 1 or len(request[2]) > MAX_BYTES_IN_PROCESS]
        if remote:
            yield from self._lowered_by_workers(remote, max(jobs, 1))
        # This process works from the end of the head start's list, until the two meet.
        places = early.places if early else {}
        for job, path, text in sorted(requests[len(remote) :], key=lambda each: -places.get(each[1], len(places))):
            yield path, (early and early.facts(path)) or perform(job, path, text), True

    def _lowered_by_workers(self, requests: list[Request], jobs: int) -> Iterator[tuple[str, bytes, bool]]:
        from ax_audit.syntax.pool import Failure

        for request, answer in self._workers().run(requests, jobs, SECONDS_PER_FILE):
            if answer is Failure.DIED:
                yield request[1], pack(unread("crashed", "the process that was reading this file died")), False
            elif answer is Failure.TIMED_OUT:
                yield request[1], pack(unread("timeout", f"not read within {SECONDS_PER_FILE:g} seconds")), False
            else:
                yield request[1], answer if isinstance(answer, bytes) else perform(*request), True
        if len(requests) > 1:
            # The analysis comes next, and needs their memory more than a stray file needs a quick start.
            self._workers().close()

    def _second_opinion(self, path: str, first: Fault) -> Fault | None:
        key = self._key("second opinion", path)
        verdict = self._store.read(key)
        if verdict is None:
            [(_, answer)] = self._workers().run([("judge", path, self._files[path])], 1, SECONDS_PER_OPINION)
            verdict = answer if isinstance(answer, bytes) else pack(first)
            self.had_mishap |= verdict is not answer
            if verdict is answer:
                self._store.write(key, verdict)
        try:
            fault: Fault | None = msgpack.decode(verdict, type=Fault | None)
        except DecodeError:
            return first
        return fault

    def _workers(self) -> Pool:
        from ax_audit.syntax.pool import Pool

        self._pool = self._pool or Pool()
        return self._pool


def lowered_text(store: Store, path: str, digest: str) -> bytes | None:
    """A version of a file whose facts are in the cache. An entry has the text's length, the text and the facts."""
    entry = store.read(key) if store.may_pass_on(key := _key(dialect(path), digest)) else None
    return entry[4 : _text_end(entry)] if entry else None


def _text_end(entry: bytes) -> int:
    return 4 + int.from_bytes(entry[:4])


def _key(purpose: str, digest: str) -> str:
    return key_of(lowering_version(), purpose.encode(), digest.encode())


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def lowering_version() -> bytes:
    """Changes with this package's code and with the parsers' releases."""
    code = texts_under(Path(__file__).parent, ".py")
    return key_of(*code, *(_release(name).encode() for name in _PARSERS)).encode()


def _release(package: str) -> str:
    # Importing importlib.metadata takes longer than the whole of a warm look-up, so it is the last resort.
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        return ""
    if found := sorted(path.name for path in Path(spec.origin).parents[1].glob(f"{package}-*.dist-info")):
        return " ".join(found)
    from importlib.metadata import distributions

    return " ".join(each.version for each in distributions(name=package))
