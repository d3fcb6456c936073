"""Lowers files on a spare core, from before the scan knows which of them it needs.

Requests and answers pass through unnamed files, so nobody waits. What the worker has not finished when it is wanted, or
has died of, is lowered in the usual way.
"""

import mmap
import os
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile
from typing import IO, cast

from ax_audit.syntax.pool import can_start, command
from ax_audit.syntax.worker import READY, Request, encoded, receive, send


class HeadStart:
    """`places` has each file's turn."""

    def __init__(self, requests: Sequence[Request]) -> None:
        self.places = {path: place for place, (_, path, _) in enumerate(requests)}
        self._answers: list[bytes] = []
        self._offset = 0
        self._open = ExitStack()
        self._output: IO[bytes] | None = None
        with suppress(OSError):
            if can_start():
                self._start(requests)

    def _start(self, requests: Sequence[Request]) -> None:
        output = self._open.enter_context(TemporaryFile())  # noqa: SIM115
        with TemporaryFile() as asked:
            for request in requests:
                send(asked, encoded(request))
            asked.seek(0)
            process = subprocess.Popen(command(), stdin=asked, stdout=output, stderr=subprocess.DEVNULL)
        self._open.callback(process.wait)
        self._open.callback(process.kill)
        self._output = output

    def facts(self, path: str) -> bytes | None:
        """A file's packed facts, if they are ready."""
        if (place := self.places.get(path)) is None:
            return None
        if place + 1 >= len(self._answers):
            self._read_on()
        return self._answers[place + 1] if place + 1 < len(self._answers) and self._answers[0] == READY else None

    def stop(self) -> None:
        self._read_on()
        self._output = None
        self._open.close()

    def _read_on(self) -> None:
        # The worker shares the file's position, which a map leaves alone.
        with suppress(OSError):
            if self._output and (size := os.fstat(self._output.fileno()).st_size) > self._offset:
                with mmap.mmap(self._output.fileno(), size, access=mmap.ACCESS_READ) as written:
                    written.seek(self._offset)
                    while answer := receive(cast(IO[bytes], written)):
                        self._answers.append(answer)
                        self._offset = written.tell()
