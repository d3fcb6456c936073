"""Ends everything that a command started, including what left its process group."""

import ctypes
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from ax_audit.drill.plan import DrillError, Interrupted

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_PR_SET_CHILD_SUBREAPER = 36
_SECONDS_TO_DIE = 30


class Descendants:
    """The processes that this one starts from now on, and theirs."""

    def __init__(self) -> None:
        # A shell can leave us children of its own, as in `2> >(tee log)`.
        self._spared = set(psutil.Process().children(recursive=True))

    def kill(self, group: int | None = None) -> None:
        """Returns when none is running. No handler or `finally` of theirs gets to run."""
        # Stopping the group is instant, and keeps the family tree whole while it is read.
        _signal_group(group, signal.SIGSTOP)
        running = self._running()
        _signal_group(group, signal.SIGKILL)
        deadline = time.monotonic() + _SECONDS_TO_DIE
        while running:
            if time.monotonic() > deadline:
                raise DrillError(f"process {running[0].pid}, which the command started, cannot be killed")
            for process in running:
                with suppress(psutil.Error):
                    process.kill()
            time.sleep(0.005)
            running = self._running()

    def reap(self) -> None:
        for child in self._children():
            with suppress(ChildProcessError):
                os.waitpid(child.pid, os.WNOHANG)

    def _children(self) -> list[psutil.Process]:
        return [child for child in psutil.Process().children() if child not in self._spared]

    def _running(self) -> list[psutil.Process]:
        family = self._children()
        for child in tuple(family):
            with suppress(psutil.Error):
                family += child.children(recursive=True)
        return [process for process in family if _is_running(process)]


@contextmanager
def supervised() -> Iterator[Descendants]:
    """No process started in this block outlives it. A signal to stop is raised as `Interrupted`."""
    descendants = Descendants()
    # One that is ignored, as under nohup, stays ignored.
    handlers = {number: old for number in _STOP_SIGNALS if (old := signal.getsignal(number)) != signal.SIG_IGN}

    def interrupt(number: int, _frame: object) -> None:
        # A second Ctrl-C must not cut the clean-up short.
        for each in handlers:
            signal.signal(each, lambda *_: None)
        raise Interrupted(number)

    _adopt_orphans(True)
    try:
        for number in handlers:
            signal.signal(number, interrupt)
        yield descendants
    except Interrupted:
        # The signal may have come in the middle of a start or of a clean-up.
        descendants.kill()
        descendants.reap()
        raise
    finally:
        _adopt_orphans(False)
        for number, old in handlers.items():
            signal.signal(number, old)


def _adopt_orphans(enabled: bool) -> None:
    """Makes a daemon whose parent has exited our child and not init's, so that it can still be found."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (enabled, 0, 0, 0)))


def _signal_group(group: int | None, number: int) -> None:
    if group is not None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)


def _is_running(process: psutil.Process) -> bool:
    try:
        # On Linux a process shows as a zombie while its other threads are still on their way out.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.Error:
        return False
