"""Lowers files on a spare core while the scan is still finding out which of them it needs.

Requests and answers pass through unnamed files, so nobody waits: the worker is killed when the scan has caught up, and
what it has not finished, or would have died of, is lowered in the usual way.
"""

import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile
from typing import IO

from ax_audit.syntax.pool import can_start, command
from ax_audit.syntax.worker import READY, Request, encoded, receive, send


class HeadStart:
    def __init__(self, requests: Sequence[Request]) -> None:
        self._requests = requests
        self._open = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None
        with suppress(OSError):
            if can_start():
                self._start()

    def _start(self) -> None:
        self._answers: IO[bytes] = self._open.enter_context(TemporaryFile())  # noqa: SIM115
        with TemporaryFile() as asked:
            for request in self._requests:
                send(asked, encoded(request))
            asked.seek(0)
            self._process = subprocess.Popen(command(), stdin=asked, stdout=self._answers, stderr=subprocess.DEVNULL)

    def stop(self) -> dict[str, bytes]:
        """The packed facts of the files that are done."""
        with self._open, suppress(OSError):
            if self._process is not None:
                self._process.kill()
                self._process.wait()
                self._answers.seek(0)
                if receive(self._answers) == READY:
                    done = zip(self._requests, iter(lambda: receive(self._answers), None), strict=False)
                    return {path: packed for (_, path, _), packed in done}
        return {}
