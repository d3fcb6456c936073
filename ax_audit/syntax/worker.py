"""A child process that does what could crash or hang, and the messages that pass to and from it."""

import signal
import sys
from typing import IO, Literal

from msgspec import msgpack

from ax_audit.syntax.packing import pack

Job = Literal["lower", "judge"]
Request = tuple[Job, str, bytes]

READY = b"ax-audit worker 1"

_ORPHAN_SECONDS = 30


def encoded(request: Request) -> bytes:
    job, path, text = request
    # A path need not be valid Unicode.
    return msgpack.encode((job, path.encode(errors="replace").decode(), text))


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(4))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """The next message, or None once the other side has gone."""
    size = int.from_bytes(pipe.read(4))
    message = pipe.read(size)
    return message if size and len(message) == size else None


def perform(job: Job, path: str, text: bytes) -> bytes:
    if job == "lower":
        from ax_audit.syntax.lower import lower

        return pack(lower(path, text))
    from ax_audit.syntax.second_opinion import judge

    return pack(judge(text))


def serve() -> None:
    """Answer requests until the parent closes the pipe, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        # A crash must leave no core file in the user's project.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    send(sys.stdout.buffer, READY)
    while request := receive(sys.stdin.buffer):
        if sys.platform != "win32":
            # A parent that was killed cannot end a parse that hangs, so the kernel does.
            signal.setitimer(signal.ITIMER_PROF, _ORPHAN_SECONDS)
        send(sys.stdout.buffer, perform(*msgpack.decode(request, type=Request)))
