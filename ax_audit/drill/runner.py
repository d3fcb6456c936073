"""Runs the command twice on a pseudo-terminal, and kills it the first time."""

import fcntl
import os
import re
import select
import signal
import subprocess
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from ax_audit.drill.endpoint.server import Endpoint, serving
from ax_audit.drill.outcome import Attempt, Outcome
from ax_audit.drill.plan import NEVER_CALLED, DrillError, Plan
from ax_audit.drill.processes import Descendants, supervised
from ax_audit.drill.transcript import Transcript
from ax_audit.errors import counted

# Wide and fixed, so that a program which wraps its output does not break a step's line in two.
_ROWS_AND_COLUMNS = (50, 200)
_POLL_SECONDS = 0.05
_DRAIN_SECONDS = 2
_STDERR = 2


def run(plan: Plan) -> Outcome:
    second_command = plan.command if plan.resume_command is None else _through_shell(plan.resume_command)
    with serving(plan) as endpoint, supervised() as descendants:
        first = _attempt("first", plan.command, plan, descendants, endpoint, kill_after=plan.interrupt_after)
        if endpoint and not endpoint.was_called:
            failure = f"the first run failed ({first.ending}), and " if first.status > 0 else ""
            raise DrillError(f"nothing was proved: {failure}{NEVER_CALLED}")
        second = None
        if len(first.steps) >= plan.interrupt_after and first.status == -signal.SIGKILL:
            _echo(f"ax-audit: killed after {counted(len(first.steps), 'step')}; starting again\n".encode())
            second = _attempt("second", second_command, plan, descendants, endpoint)
    if endpoint is None:
        return Outcome(plan, first, second)
    return Outcome(plan, first, second, endpoint.ledger.repeated_tokens if second else None, endpoint.notes())


def _through_shell(line: str) -> tuple[str, ...]:
    """Checks what can be checked now: a typo should not cost a first run, or be blamed on the program."""
    syntax = subprocess.run(["/bin/sh", "-n", "-c", line], capture_output=True, text=True, errors="replace")
    if syntax.returncode:
        raise DrillError(f"--resume-command is not a valid shell command: {syntax.stderr.strip()}")
    if program := re.match(r"\s*([\w./-]+)(\s|$)", line):
        lookup = subprocess.run(["/bin/sh", "-c", 'command -v -- "$0"', program[1]], capture_output=True)
        if lookup.returncode:
            raise DrillError(f"cannot run --resume-command: '{program[1]}' was not found")
    return ("/bin/sh", "-c", line)


def _attempt(
    which: str,
    command: Sequence[str],
    plan: Plan,
    descendants: Descendants,
    endpoint: Endpoint | None,
    kill_after: int | None = None,
) -> Attempt:
    transcript = Transcript(plan.step, plan.expect)
    echoed = b"\n"
    with _started(command, endpoint.environment if endpoint else None) as (process, terminal):
        start = time.monotonic()
        unechoed = b""
        try:
            # The run ends with the command, not with its output: a grandchild may hold the terminal for ever.
            while process.poll() is None:
                if time.monotonic() - start > plan.timeout:
                    raise DrillError(
                        f"the {which} run timed out after {plan.timeout:g} s and was killed, with "
                        f"{_progress(plan, transcript, endpoint)}"
                    )
                if endpoint and (endpoint.fault or endpoint.ledger.kill_is_due()):
                    break
                chunk = _read(terminal, _POLL_SECONDS)
                if chunk == b"":
                    time.sleep(_POLL_SECONDS)
                elif chunk:
                    transcript.feed(chunk, time.monotonic() - start)
                    if kill_after and len(transcript.steps) >= kill_after:
                        # Standard error may be slow, and the kill must not wait for it.
                        unechoed = chunk
                        break
                    _echo(echoed := chunk)
        finally:
            ended = time.monotonic() - start
            descendants.kill(group=process.pid)
            unread = b"".join(_drain(terminal))
            status = process.wait()
            descendants.reap()
            _echo(unechoed + unread)
            _tidy_terminal(echoed + unechoed + unread)
    transcript.feed(unread, ended)
    transcript.close(ended)
    if endpoint and endpoint.fault:
        raise endpoint.fault
    answered = endpoint.ledger.end_run() if endpoint else []
    return Attempt(tuple(transcript.steps if plan.step else answered), status, transcript.expect_seen)


def _progress(plan: Plan, transcript: Transcript, endpoint: Endpoint | None) -> str:
    if endpoint is None or plan.step:
        return f"{counted(len(transcript.steps), 'line')} matching --step; --timeout sets the limit"
    if not endpoint.was_called:
        return f"no step: {NEVER_CALLED}"
    return f"{counted(len(endpoint.ledger.steps), 'request')} answered; --timeout sets the limit"


@contextmanager
def _started(
    command: Sequence[str], environment: dict[str, str] | None
) -> Iterator[tuple[subprocess.Popen[bytes], int]]:
    """The command, leading a session of its own, and our end of its terminal."""
    try:
        ours, theirs = os.openpty()
    except OSError as error:
        raise DrillError(f"drill needs a pseudo-terminal, and this system gave none: {error.strerror}") from None
    with ExitStack() as stack:
        stack.callback(os.close, ours)
        try:
            termios.tcsetwinsize(theirs, _ROWS_AND_COLUMNS)
            modes = termios.tcgetattr(theirs)
            modes[1] &= ~termios.ONLCR
            termios.tcsetattr(theirs, termios.TCSANOW, modes)
            process = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=theirs,
                stderr=theirs,
                start_new_session=True,
                preexec_fn=_control_terminal,
            )
        except OSError as error:
            cause = "it was not found" if isinstance(error, FileNotFoundError) else error.strerror
            raise DrillError(f"cannot run '{command[0]}': {cause}") from None
        finally:
            os.close(theirs)
        yield process, ours


def _control_terminal() -> None:
    """With a controlling terminal, the command is hung up on even if the drill dies by SIGKILL."""
    with suppress(OSError):
        fcntl.ioctl(1, termios.TIOCSCTTY, 0)


def _read(terminal: int, seconds: float) -> bytes | None:
    """None if nothing came in time; empty once nobody has the terminal open."""
    if not select.select([terminal], [], [], seconds)[0]:
        return None
    try:
        return os.read(terminal, 65536)
    except OSError:  # Linux reports the end as EIO.
        return b""


def _drain(terminal: int) -> Iterator[bytes]:
    deadline = time.monotonic() + _DRAIN_SECONDS
    while chunk := _read(terminal, _DRAIN_SECONDS):
        yield chunk
        if time.monotonic() > deadline:
            return


def _echo(output: bytes) -> None:
    with suppress(OSError):  # A closed standard error is no reason to lose the result.
        while output:
            output = output[os.write(_STDERR, output) :]


def _tidy_terminal(last_output: bytes) -> None:
    """A killed program leaves its line unfinished, its colour on and the cursor hidden."""
    if not last_output.endswith(b"\n"):
        _echo(b"\n")
    if os.isatty(_STDERR):
        _echo(b"\x1b[0m\x1b[?25h")
