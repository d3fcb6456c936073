"""Runs requests in worker processes, so that a crash or a hang costs one file.

Each worker is a fresh interpreter, as under multiprocessing's `spawn`. multiprocessing itself would import the caller's
main script again, and its pools cannot say which task killed a worker.
"""

import os
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from queue import Empty, SimpleQueue

from ax_audit.syntax.worker import READY, Request, encoded, receive, send

_START = "import sys; sys.path[:] = sys.argv[1:]; from ax_audit.syntax.worker import serve; serve()"
_TICK = 0.1


class Failure(Enum):
    DIED = auto()
    TIMED_OUT = auto()
    NO_WORKER = auto()


Answer = tuple[Request, bytes | Failure]


def can_start() -> bool:
    return bool(sys.executable) and not getattr(sys, "frozen", False)


def command() -> list[str]:
    # The current folder is the scanned project, whose modules must never be imported.
    here = os.getcwd()
    path = [entry for entry in sys.path if os.path.abspath(entry) != here]
    return [sys.executable, "-S", "-P", "-c", _START, *path, str(Path(__file__).parents[2])]


class _Worker:
    """One process at a time, replaced when it dies, and driven by one thread."""

    def __init__(self) -> None:
        self.waited: float | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = self._timed_out = self._unstartable = False

    def drain(self, pending: deque[Request], answers: SimpleQueue[Answer]) -> None:
        with suppress(IndexError):
            while not self._closed:
                request = pending.popleft()
                answers.put((request, self._ask(request)))

    def _ask(self, request: Request) -> bytes | Failure:
        self.waited, self._timed_out, answer = 0.0, False, None
        with suppress(OSError, ValueError, MemoryError):
            process = self._running()
            if process and process.stdin and process.stdout:
                send(process.stdin, encoded(request))
                answer = receive(process.stdout)
        self.waited = None
        if answer is not None:
            return answer
        self._reap()
        return Failure.NO_WORKER if self._unstartable else Failure.TIMED_OUT if self._timed_out else Failure.DIED

    def _running(self) -> subprocess.Popen[bytes] | None:
        if self._process is not None and self._process.poll() is None:
            return self._process
        self._reap()
        with self._lock:
            if self._closed or self._unstartable:
                return None
            self._unstartable = True
            if not can_start():
                return None
            pipe = subprocess.PIPE
            process = self._process = subprocess.Popen(command(), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self._unstartable = process.stdout is None or receive(process.stdout) != READY
        return None if self._unstartable else process

    def _reap(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process is None:
                return
            process.kill()
            process.wait()
        for pipe in filter(None, (process.stdin, process.stdout)):
            with suppress(OSError):
                pipe.close()

    def time_out(self) -> None:
        self._timed_out = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        self._closed = True
        self._reap()


class Pool:
    """Workers start when first needed, and live until `close`."""

    def __init__(self) -> None:
        self._workers: list[_Worker] = []

    def run(self, requests: Iterable[Request], jobs: int, seconds: float) -> Iterator[Answer]:
        """Answers in the order in which they finish. Each request may take `seconds`."""
        pending = deque(requests)
        answers: SimpleQueue[Answer] = SimpleQueue()
        left, jobs = len(pending), min(jobs, len(pending))
        threads = []
        self._workers += [_Worker() for _ in range(jobs - len(self._workers))]
        with suppress(RuntimeError):
            for worker in self._workers[:jobs]:
                thread = threading.Thread(target=worker.drain, args=(pending, answers), daemon=True)
                thread.start()
                threads.append(thread)
        if not threads:
            yield from ((request, Failure.NO_WORKER) for request in pending)
            return
        checked = time.monotonic()
        while left:
            with suppress(Empty):
                yield answers.get(timeout=_TICK)
                left -= 1
            # Counted in ticks, so that time spent suspended (Ctrl-Z, a closed lid) is held against no file.
            if time.monotonic() - checked >= _TICK:
                checked = time.monotonic()
                self._tick(seconds)
        for thread in threads:
            thread.join()

    def _tick(self, seconds: float) -> None:
        for worker in self._workers:
            if (waited := worker.waited) is not None:
                worker.waited = waited + _TICK
                if waited >= seconds:
                    worker.time_out()

    def close(self) -> None:
        while self._workers:
            self._workers.pop().close()
