"""Standard output, standard error, colour and the progress bar."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO

from ax_audit.errors import InputError, cause
from ax_audit.report.escaping import printable

_PROGRESS_DELAY = 1.0
_PROGRESS_INTERVAL = 0.1


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def use_color(choice: str) -> bool:
    """For standard output: `--color` comes first, then NO_COLOR, then FORCE_COLOR, then the terminal."""
    if choice != "auto":
        return choice == "always"
    if os.environ.get("NO_COLOR"):
        return False
    if forced := os.environ.get("FORCE_COLOR"):
        return forced not in ("0", "false")
    return _is_terminal(sys.stdout)


def show(text: str, *, utf8: bool = False) -> None:
    """Writes to standard output: for a program in UTF-8, and for a person in what the console can show."""
    try:
        _write(sys.stdout, text, "utf-8" if utf8 else None)
    except OSError as error:
        raise InputError(f"cannot write to standard output: {cause(error)}") from error


def say(label: str, message: str) -> None:
    _write(sys.stderr, f"{label}: {printable(message)}\n", None)


def _write(stream: TextIO | None, text: str, encoding: str | None) -> None:
    if stream is None:
        return
    try:
        stream.flush()
        stream.buffer.write(text.encode(encoding or stream.encoding or "utf-8", "backslashreplace"))
        stream.buffer.flush()
    except OSError as error:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):  # `| head` has seen enough, and the exit code still stands
            raise


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """Gives `Settings.progress`. The bar appears on a terminal once a scan proves long, and leaves no trace."""
    if not _is_terminal(sys.stderr):
        yield None
        return
    due = time.monotonic() + _PROGRESS_DELAY
    draw: Callable[[int, int], None] | None = None
    with ExitStack() as stack:

        def update(done: int, total: int) -> None:
            nonlocal due, draw
            if time.monotonic() >= due:
                draw = draw or _start_bar(stack)
                draw(done, total)
                due = time.monotonic() + _PROGRESS_INTERVAL

        yield update


def _start_bar(stack: ExitStack) -> Callable[[int, int], None]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    bar = Progress(
        "Scanning", BarColumn(), MofNCompleteColumn(), console=Console(stderr=True), transient=True, auto_refresh=False
    )
    task = stack.enter_context(bar).add_task("")
    return lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
